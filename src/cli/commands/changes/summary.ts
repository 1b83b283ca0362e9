// A change in words, for a terminal or a pipe. Goals, titles and cards come from people and models: all are text.

import { wasMergedOnForge } from "../../../changes/requests/view.ts";
import { describeUsage } from "../../../changes/usage/view.ts";
import type { ChangeView, TaskView } from "../../../changes/view.ts";
import { headline } from "../../../gate/submissions/view.ts";
import { formatDuration } from "../../../host/values/duration.ts";
import { clip, oneLine, plural, printable, shellWord, shortSha } from "../../../host/values/text.ts";
import type { Style, Terminal } from "../../terminal.ts";
import { cardBody } from "../gate/card.ts";
import { drawGraph } from "./graph.ts";

type State = ChangeView["state"] | TaskView["state"];

const LOOKS: Readonly<Record<State, readonly [Style, mark: string]>> = {
  planning: ["cyan", "●"],
  running: ["cyan", "●"],
  landing: ["cyan", "●"],
  waiting: ["dim", "○"],
  working: ["cyan", "●"],
  checking: ["cyan", "●"],
  repairing: ["yellow", "●"],
  landed: ["green", "✓"],
  failed: ["red", "✗"],
  cancelled: ["dim", "×"],
};

export const paintState = (terminal: Terminal, state: State, text: string = state): string =>
  terminal.paint(LOOKS[state][0], text);

/** `rig` is named where the current directory does not give it. */
export const changeCommand = (rig: string | undefined): string =>
  `slipway${rig === undefined ? "" : ` --rig ${shellWord(rig)}`} change`;

export const brief = (text: string): string => oneLine(clip(text.replace(/\s+/g, " ").trim(), 80));

/** For a list. */
export function stateWord(
  terminal: Terminal,
  { state, awaiting, request, rolledBack }: Pick<ChangeView, "state" | "awaiting" | "request" | "rolledBack">,
): string {
  if (awaiting) return terminal.paint("yellow", `awaiting ${awaiting} approval`);
  if (request?.waitingFor) return terminal.paint("yellow", `awaiting request ${request.number}`);
  if (rolledBack) return terminal.paint("yellow", rolledBack.by === "revert" ? "reverted" : "rolled back");
  return paintState(terminal, state);
}

export function changeLine(terminal: Terminal, change: ChangeView): string {
  const { id, state, title, goal, target, commit, generation } = change;
  const numbered = generation === null ? "" : `, generation ${generation}`;
  const landed = paintState(terminal, state, `landed on ${oneLine(target)} as ${shortSha(commit ?? "")}${numbered}`);
  const later = change.rolledBack?.generation ? ` in generation ${change.rolledBack.generation}` : "";
  const undone = change.rolledBack ? `, and was ${stateWord(terminal, change)}${later}` : "";
  const outcome = state === "landed" ? landed + undone : stateWord(terminal, change);
  return `${terminal.paint("bold", brief(title ?? goal))} (change ${id}) ${outcome}`;
}

export function taskLine({ key, state, title, dependsOn }: TaskView): string {
  const after = state === "waiting" && dependsOn.length > 0 ? ` (after ${dependsOn.join(", ")})` : "";
  return oneLine(`${key} ${state}: ${brief(title)}${after}`);
}

/** `notes` gives the lines that stand under a task. */
export function graphLines(
  terminal: Terminal,
  tasks: readonly TaskView[],
  notes: (task: TaskView) => readonly string[],
  spinner?: string,
): string[] {
  const keyWidth = Math.max(...tasks.map(({ key }) => key.length));
  const dim = (text: string): string => terminal.paint("dim", text);
  return drawGraph(tasks).flatMap(({ task, lead, trail, below }) => {
    const { key, state, title } = task;
    const mark = paintState(terminal, state, LOOKS[state][1].replace("●", spinner ?? "●"));
    const facts = `${oneLine(key).padEnd(keyWidth)}  ${paintState(terminal, state, state.padEnd(9))}  ${brief(title)}`;
    return [
      `${dim(lead)}${mark}${dim(trail)} ${facts}`,
      ...notes(task).map((note) => dim(`${below} ${" ".repeat(keyWidth)}  ${note}`)),
    ];
  });
}

/** Each has a number for `slipway log`. */
export const verdictsOf = ({ submissions }: Pick<TaskView, "submissions">): string[] =>
  submissions
    .filter(({ endedAt, state }) => endedAt !== null || state === "held")
    .map((one) => `#${one.id} ${one.state === "landed" ? "passed" : oneLine(headline(one))}`);

export function requestLines({ request }: ChangeView): string[] {
  if (!request) return [];
  const { number, url, state, waitingFor } = request;
  return [oneLine(`Request ${number} ${waitingFor ? `waits for ${waitingFor}` : `is ${state}`}. ${url}`)];
}

const feedbackLines = ({ feedback }: ChangeView): string[] =>
  feedback.map(
    ({ stage, text }) =>
      `Feedback on the ${stage === "plan" ? "plan" : "result"}: ${printable(text).replaceAll("\n", "\n  ")}`,
  );

const effortLines = ({ endedAt, workedMs, agentCalls, repairs }: ChangeView): string[] =>
  endedAt === null || agentCalls === 0
    ? []
    : [
        `It worked for ${formatDuration(workedMs)}, with ${plural(agentCalls, "agent call")} and ${plural(repairs, "repair")}.`,
      ];

export function summary(terminal: Terminal, change: ChangeView, asGraph: boolean): string {
  const { tasks, submission } = change;
  const notes = change.awaiting === "plan" ? ({ objective }: TaskView) => objective.split("\n") : verdictsOf;
  const plan = asGraph
    ? graphLines(terminal, tasks, notes)
    : tasks.flatMap((task) => [taskLine(task), ...notes(task).map((note) => `  ${note}`)]);
  const whole = verdictsOf({ submissions: submission ? [submission] : [] }).map((line) => `As a whole: ${line}`);
  const used = change.usage ? [`Reported use: ${describeUsage(change.usage)}`] : [];
  const failure = change.failure ?? submission?.failure;
  return [
    changeLine(terminal, change),
    ...plan,
    ...whole,
    ...requestLines(change),
    ...(wasMergedOnForge(change) ? ["It was merged past the gate, so it has no generation and no release."] : []),
    ...feedbackLines(change),
    ...effortLines(change),
    ...used,
    ...(failure ? cardBody(terminal, failure) : []),
  ].join("\n");
}
