// What a person sees of a change that waits for an answer.
import { failedFeedback } from "../../../changes/feedback/view.ts";
import type { ChangeView } from "../../../changes/view.ts";
import { plural, shortSha } from "../../../host/values/text.ts";
import { changeDiff } from "../../../operations/changes/read.ts";
import type { Answer, Invocation } from "../../command.ts";
import type { Style } from "../../terminal.ts";
import { cardBody } from "../gate/card.ts";
import { changeCommand } from "./summary.ts";

const DIFF_LINES = 300;
const DIFF_STYLES: Readonly<Record<string, Style>> = { "+": "green", "-": "red", "@": "cyan", d: "bold" };

async function result(cli: Invocation<object>, change: ChangeView): Promise<string> {
  const { id, head, review, submission, target } = change;
  const card = failedFeedback(change)?.failure;
  const { paths, patch, truncated } = await changeDiff(cli, { id });
  const lines = patch.trimEnd().split(/\r?\n/);
  const shown = lines.slice(0, DIFF_LINES).map((line) => {
    const style = DIFF_STYLES[line.charAt(0)];
    return style ? cli.terminal.paint(style, line) : line;
  });
  const whole = `\`${changeCommand((await cli.rig()).name)} --diff ${id}\``;
  return [
    ...(card
      ? ["The feedback could not be carried out, so this is the result without it.", ...cardBody(cli.terminal, card)]
      : []),
    ...(review && submission ? [`Fitting it to ${target} has changed the work since it was approved.`] : []),
    `${shortSha(head ?? "")} changes ${plural(paths.length, "file")}:`,
    ...shown,
    ...(truncated || lines.length > DIFF_LINES ? [`The diff is cut short here. ${whole} shows more.`] : []),
  ].join("\n");
}

/** The commands name the revision, so they are refused once the change shows something else. */
function waysOn({ id, awaiting, revision, target }: ChangeView, rig: string | undefined): string {
  const command = changeCommand(rig);
  const [approved, amended] =
    awaiting === "plan" ? ["starts the agents", "has it planned again"] : [`lands it on ${target}`, "adds a task"];
  return [
    `\`${command} --approve ${id} --revision ${revision}\` ${approved}.`,
    `\`${command} --amend ${id} "<feedback>" --revision ${revision}\` ${amended}.`,
    `\`${command} --cancel ${id}\` ends it.`,
  ].join("\n");
}

/** Adds to the answer of a change that waits: its result's diff, and the commands to go on. */
export async function forReview(cli: Invocation<object>, change: ChangeView, answer: Answer): Promise<Answer> {
  if (!change.awaiting || cli.options.json) return answer;
  const text = change.awaiting === "plan" ? answer.text : `${answer.text}\n\n${await result(cli, change)}`;
  return { ...answer, text, hint: waysOn(change, cli.options.rig) };
}
