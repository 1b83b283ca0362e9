import { stripVTControlCharacters } from "node:util";
import { clip, printable, withoutCredentials } from "../../host/values/text.ts";
import { FILE_HEADING, NOISE, PROBLEM, TASK_NOISE, TOTAL, WARNING } from "./patterns.ts";
import { byTask, type Line, withPrefix } from "./prefixes.ts";

const LINE_BYTES = 240;
/** How many lines after a problem's first may belong to it. */
const DETAIL = 16;
/** More problems than this could never fit, so the search stops there. */
const PROBLEM_LIMIT = 60;
/** Lines read from each end. A log of very short ones holds millions, which would stall the runner. */
const LINES_READ = 50_000;
const GAP = "…";
const PLACE = "/slipway/place";

interface Problem {
  /** The line that states it, after its file's heading if it has one. */
  readonly lead: readonly number[];
  readonly detail: readonly number[];
}

/** A line as a terminal would leave it: a progress bar shows only its last state. */
function cleanLine(raw: string, roots: readonly string[]): string {
  const shown = raw.split("\r").findLast((part) => part !== "") ?? "";
  const plain = roots.reduce(
    (line, root) => line.replaceAll(`file://${root}/`, "").replaceAll(`${root}/`, ""),
    stripVTControlCharacters(shown.slice(0, 2000)),
  );
  const short = plain.replace(/([-=_⎯━─])\1{3,}/g, "$1$1$1$1").trimEnd();
  return clip(printable(withoutCredentials(short)), LINE_BYTES);
}

function findProblems(all: readonly Line[]): Problem[] {
  const lines = all.map(({ text }) => text);
  const problems: { lead: number[]; detail: number[] }[] = [];
  const seen = new Set<string>();
  let detail: number[] | undefined;
  let heading: number | undefined;
  for (const [index, line] of lines.entries()) {
    const [text, task] = [line.trim(), all[index]?.task];
    if (task !== all[index - 1]?.task) [detail, heading] = [undefined, undefined];
    if (TOTAL.test(text) || WARNING.test(text)) detail = undefined;
    else if (FILE_HEADING.test(line)) heading = index;
    else if (PROBLEM.test(text)) {
      const lead = heading !== undefined && /^\d+:\d+ /.test(text) ? [heading, index] : [index];
      const key = `${task}${lead.map((each) => lines[each]).join()}${lines[index + 1]}`;
      if (problems.length === PROBLEM_LIMIT) break;
      detail = seen.has(key) ? undefined : [];
      if (detail) problems.push({ lead, detail });
      seen.add(key);
    } else if (detail && detail.length < DETAIL) detail.push(index);
  }
  return problems;
}

/** A task's name takes room, so it stands only where the task, a problem or a total begins. */
function shownLine(line: Line, index: number, all: readonly Line[]): string {
  if (!line.task) return line.text;
  const text = line.text.trim();
  return line.task !== all[index - 1]?.task || PROBLEM.test(text) || TOTAL.test(text) ? withPrefix(line) : line.text;
}

/** Takes lines while they fit, and gives them back in their own order with the gaps marked. */
function selection(lines: readonly string[], bytes: number) {
  const taken = new Set<number>();
  let used = 0;
  return {
    /** Stops at the first line that would pass a share of the room. */
    take(indexes: readonly number[], share: number): void {
      for (const index of indexes.filter((each) => !taken.has(each))) {
        const gaps = 1 - Number(taken.has(index - 1)) - Number(taken.has(index + 1));
        const cost = Buffer.byteLength(`${lines[index]}\n`) + gaps * Buffer.byteLength(`${GAP}\n`);
        if (used + cost > bytes * share) return;
        used += cost;
        taken.add(index);
      }
    },
    text: (): string =>
      [...taken]
        .sort((a, b) => a - b)
        .flatMap((index, position) => (position > 0 && !taken.has(index - 1) ? [GAP, lines[index]] : [lines[index]]))
        .join("\n"),
  };
}

/**
 * The part of a failed step's output that says what to fix, in at most `bytes`: the totals, the first problems in
 * full, the first line of the others, and else the end. Paths below `root` become relative.
 */
export function tellingLines(output: string, bytes: number, root = PLACE): string {
  const printed = output.match(/[^\n]+/g) ?? [];
  const clean = [...printed.slice(0, LINES_READ), ...printed.slice(Math.max(LINES_READ, printed.length - LINES_READ))]
    .map((line) => cleanLine(line, [root, PLACE]))
    .filter((line, index, lines) => line !== "" && line !== lines[index - 1]);
  const all = byTask(clean);
  const isNoise = (line: Line): boolean => NOISE.test(line.text.trim()) || (!!line.task && TASK_NOISE.test(line.text));
  const telling = all.filter((line) => !isNoise(line));
  const lines = telling.length > 0 ? telling : all;
  const shown = lines.map(shownLine);
  const whole = shown.join("\n");
  if (Buffer.byteLength(whole) <= bytes) return whole;

  const problems = findProblems(lines);
  const backwards = [...lines.keys()].reverse();
  const chosen = selection(shown, bytes);
  chosen.take(backwards.filter((index) => TOTAL.test(lines[index]?.text.trim() ?? "")).slice(0, 2), 0.2);
  chosen.take(
    problems.flatMap(({ lead, detail }) => [...lead, ...detail]),
    0.65,
  );
  chosen.take(
    problems.flatMap(({ lead }) => lead),
    0.9,
  );
  // An error that a passing test logged can look like a problem, while the real cause is the last thing said.
  chosen.take(backwards.slice(0, 3), 1);
  for (const { lead, detail } of problems) chosen.take([...lead, ...detail], 1);
  if (problems.length === 0) chosen.take(backwards, 1);
  return chosen.text();
}
