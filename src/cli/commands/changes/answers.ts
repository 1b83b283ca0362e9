import { failedFeedback } from "../../../changes/feedback/view.ts";
import type { ChangeView } from "../../../changes/view.ts";
import { EXIT } from "../../../host/errors.ts";
import { oneLine, plainOutput } from "../../../host/values/text.ts";
import type { changeDiff, changeOutput, listChanges } from "../../../operations/changes/read.ts";
import type { Answer } from "../../command.ts";
import { formatTable } from "../../table.ts";
import type { Terminal } from "../../terminal.ts";
import { brief, changeCommand, stateWord, summary } from "./summary.ts";

type Data<Operation extends (...args: never) => unknown> = Awaited<ReturnType<Operation>>;

function nextSteps({ id, state, endedAt, tasks }: ChangeView, rig: string | undefined): string {
  const command = changeCommand(rig);
  if (endedAt === null) return `Follow it with \`${command} --wait ${id}\`.`;
  const look = `\`${command} --diff ${id}\` shows the work, and \`--output ${id}\` what the agents printed.`;
  return [
    ...(tasks.length > 0 ? [look] : []),
    // A failure's card names the retry itself.
    ...(state === "cancelled" ? [`\`${command} --retry ${id}\` tries again.`] : []),
    ...(tasks.length > 0 && state !== "landed"
      ? [`\`${command} --clean ${id}\` removes its workspaces and its branch.`]
      : []),
  ].join("\n");
}

export const changeAnswer = (terminal: Terminal, change: ChangeView, rig: string | undefined): Answer => ({
  data: change,
  text: summary(terminal, change, terminal.streams.stdout().isTTY === true),
  hint: nextSteps(change, rig),
});

/** A stop that was asked for is success. One for the policy is a hold, as it is for `land`. */
function exitOf(change: ChangeView): number {
  const { state, awaiting, review, noVerdict } = change;
  if (failedFeedback(change)) return EXIT.no;
  if (state === "landed" || (awaiting && review)) return EXIT.done;
  return awaiting || noVerdict ? EXIT.noVerdict : EXIT.no;
}

/** The answer of a command that waited until a change had ended or needed a person. */
export const endedAnswer = (terminal: Terminal, change: ChangeView, rig: string | undefined): Answer => ({
  ...changeAnswer(terminal, change, rig),
  exit: exitOf(change),
});

export const cleanedAnswer = (change: ChangeView, rig: string | undefined): Answer => ({
  data: change,
  text: `Change ${change.id} has no workspace now, and no branch on the canonical.`,
  hint:
    change.state === "landed"
      ? undefined
      : `Its commits stay in the rig, for \`${changeCommand(rig)} --diff ${change.id}\` and \`--retry ${change.id}\`.`,
});

export async function listAnswer(terminal: Terminal, { changes }: Data<typeof listChanges>): Promise<Answer> {
  if (changes.length === 0)
    return { data: { changes }, hint: 'No change yet. Start one with `slipway change "<goal>"`.' };
  const rows = changes.map(({ id, tasks, title, goal, ...standing }) => [
    String(id),
    stateWord(terminal, standing),
    tasks.length > 0 ? `${tasks.filter((task) => task.state === "landed").length}/${tasks.length}` : "",
    brief(title ?? goal),
  ]);
  return { data: { changes }, text: await formatTable(terminal, ["CHANGE", "STATE", "TASKS", "TITLE"], rows) };
}

export function diffAnswer(data: Data<typeof changeDiff>, task: string | undefined): Answer {
  const empty = task === undefined ? "No task has landed. `--task <key>` shows a task's own work." : "It has no work.";
  const cut = "The patch is too long, and was cut short. `--json` names every path.";
  return {
    data,
    text: Buffer.from(data.patch),
    hint: data.truncated ? cut : data.paths.length > 0 ? undefined : empty,
  };
}

export function outputAnswer(terminal: Terminal, data: Data<typeof changeOutput>, task: string | undefined): Answer {
  const printed = data.tasks.filter(({ output }) => output !== "");
  const heading = (key: string): string =>
    task === undefined ? `${terminal.paint("bold", `── ${oneLine(key)}`)}\n` : "";
  return {
    data,
    text: printed.map(({ key, output }) => heading(key) + plainOutput(output)).join("\n\n"),
    hint: printed.length > 0 ? undefined : "No agent has printed anything.",
  };
}
