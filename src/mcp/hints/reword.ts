// Hints are written once, for the command line, and cards are stored so. Here they are reworded for an agent with tools.
import { fitFailure } from "../../gate/submissions/failure.ts";
import type { Failure } from "../../store/queue/submissions.ts";
import { equivalentOf, isToolArgument, jobOf } from "./commands.ts";

/** A piece of a word as `hintWord` writes it: `$'…'`, `'…'`, `\'` or a plain character. */
const PIECE = /\$'((?:\\.|[^'\\])*)'|'([^']*)'|\\(')|(?!\$'|\\')([^\s`'])/g;
const WORD = new RegExp(`(?:${PIECE.source})+`, "g");

/** The groups are a verb, the command, the words after it up to the clause's end, and a flag that stands alone. */
const MENTION = new RegExp(
  [
    `(?<verb>\\b(?:[Rr]uns?|[Uu]se|[Tt]ry) )?\`slipway(?<command>(?: ${WORD.source})+)\`(?=(?<rest> [a-z][^\`.,;\\n]*)?)`,
    "(?<add>\\b[Aa]dd )?`--(?<flag>[a-z-]+)`(?: to the command)?",
    // A card or a row may end in the middle of a command.
    "`slipway [^`]*(?=…$)",
  ].join("|"),
  "g",
);

const unescaped = (text: string): string =>
  text.replace(/\\(?:u[\da-f]{4}|[bfnrt\\'])/g, (sequence) => (sequence === "\\'" ? "'" : JSON.parse(`"${sequence}"`)));

const wordsOf = (command: string): string[] =>
  (command.match(WORD) ?? []).map((word) =>
    word.replace(PIECE, (_, escaped, quoted, quote, plain) => quoted ?? quote ?? plain ?? unescaped(escaped)),
  );

const startsSentence = (before: string): boolean => /(^|[.!?]\s+|\n)$/.test(before);

const askFor = (job: string, before: string): string =>
  `${startsSentence(before) ? "Ask" : "ask"} a maintainer to ${job}`;

/** A flag by itself belongs to a command that the agent has just called as a tool. */
function rewordFlag(mention: string, flag: string, add: string | undefined, before: string): string {
  if (isToolArgument(flag)) return mention.replace("--", "").replace("command", "call");
  return add ? askFor(jobOf([`--${flag}`]), before) : mention;
}

/** Puts a tool call in place of each command, or else what to ask a person for. */
export function reword(text: string, code?: unknown): string {
  let [worded, end, lastCommandEnd] = ["", 0, -1];
  for (const { 0: mention, index, groups = {} } of text.matchAll(MENTION)) {
    const { verb, command, rest = "", add, flag } = groups;
    const between = text.slice(end, index);
    const followsCommand = end === lastCommandEnd && /^,? (and|then|or) $/.test(between);
    worded += between;
    end = index + mention.length;
    if (flag) worded += rewordFlag(mention, flag, add, worded);
    if (!command) continue;
    lastCommandEnd = end;
    const equivalent = equivalentOf(wordsOf(command), code);
    if ("call" in equivalent)
      worded += `${verb?.replace("Run", "Call").replace("run", "call") ?? ""}\`${equivalent.call}\``;
    else if (verb === "runs ") worded += `can ${equivalent.job}`;
    else if (verb || followsCommand) worded += askFor(equivalent.job, worded);
    else if (startsSentence(worded) || /[;:] $/.test(worded)) {
      // As in "`slipway resume` starts it": the job says what the rest of the clause did.
      worded += askFor(equivalent.job, worded);
      end += rest.length;
    } else worded += `a maintainer's help (ask one to ${equivalent.job})`;
  }
  return worded + text.slice(end);
}

/** A report goes on to quote a step's command and its output, which stay as they are. */
function rewordReport(report: string, code: unknown): string {
  const lines = report.split("\n");
  const headline = lines.findIndex((line) => line.startsWith("`"));
  const reworded = lines.map((line, index) => {
    if (index === headline) return line.replace(/(?<=` ).*/, (ours) => reword(ours, code));
    return index === 0 ? reword(line, code) : line;
  });
  return reworded.join("\n");
}

const isCard = (value: unknown): value is Failure => typeof value === "object" && value !== null && "summary" in value;

/** A replacer for `JSON.stringify`. Only these fields hold Slipway's own words: a log, a patch or an issue is left alone. */
export function rewordField(this: { code?: unknown }, key: string, value: unknown): unknown {
  if (key === "warnings" && Array.isArray(value)) return value.map((warning) => reword(warning));
  if (key === "failure" && isCard(value)) {
    const { summary, hint, code } = value;
    return fitFailure({ ...value, summary: rewordReport(summary, code), hint: reword(hint, code) });
  }
  if (typeof value !== "string" || isCard(this)) return value;
  if (key === "hint" || key === "problem") return reword(value, this.code);
  return key === "message" || key === "failure" ? rewordReport(value, this.code) : value;
}
