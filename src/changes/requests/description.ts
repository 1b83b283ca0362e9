// What a change says on its request. People and models wrote all of it, and the forge acts on words.

import { disarmed, WORD_JOINER } from "../../forges/disarm.ts";
import type { Mask } from "../../gate/reports/mask.ts";
import { fenced } from "../../gate/reports/wording.ts";
import { headline, type SubmissionView } from "../../gate/submissions/view.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import { titleFrom } from "../../workspaces/requests/description.ts";
import type { ChangeView, TaskView } from "../view.ts";

const OBJECTIVE_BYTES = 1000;
/** Three of them stay below a description's 60,000 characters. */
const SECTION_BYTES = 18_000;
const SECTION_LINES = 500;
const LISTED_VERDICTS = 5;

/** The forges read a draft from the start of a title. */
export const titleOf = ({ title, goal }: Pick<ChangeView, "title" | "goal">, mask: Mask): string =>
  titleFrom(
    disarmed(mask(title ?? goal).replace(/\s+/g, " "))
      .trim()
      .replace(/^(?=[[(]?(?:wip|draft)\b)/i, WORD_JOINER),
  );

function planOf({ key, title, objective, dependsOn }: TaskView, mask: Mask): string {
  const after = dependsOn.length > 0 ? ` (after ${dependsOn.join(", ")})` : "";
  return `${key}: ${title}${after}\n${clip(mask(objective), OBJECTIVE_BYTES).replace(/^/gm, "    ")}`;
}

function verdictOf(submission: SubmissionView, isWhole: boolean): string {
  const names = submission.checks.map(({ name }) => name).join(", ");
  const passed = `passed${names && ` ${names}`}`;
  return oneLine(submission.state === "landed" && !isWhole ? passed : headline(submission));
}

function verdictsOf({ tasks, submission }: ChangeView): string[] {
  const hasEnded = ({ endedAt }: SubmissionView): boolean => endedAt !== null;
  const ofTasks = tasks.map(({ key, state, submissions }) => {
    const verdicts = submissions.filter(hasEnded).slice(-LISTED_VERDICTS);
    return `${key}: ${verdicts.map((one) => verdictOf(one, false)).join(", then ") || state}`;
  });
  return [...ofTasks, ...(submission && hasEnded(submission) ? [`As a whole: ${verdictOf(submission, true)}`] : [])];
}

const OPENINGS: Partial<Record<ChangeView["state"], string>> = {
  landed: "It has landed.",
  failed: "**It has failed**, and Slipway will not land this request unless it is retried.",
  cancelled: "**It was cancelled**, and Slipway will not land this request unless it is retried.",
};

export function descriptionOf(change: ChangeView, mask: Mask): string {
  const section = (heading: string, text: string): string => {
    // A code block is not enough: a merge may copy the description into a commit's message, which has no markup.
    // The other two keep the fence and its indents from outgrowing the limit.
    const lines = disarmed(mask(text))
      .replace(/`{20,}/g, "```")
      .split("\n");
    const kept = lines.length > SECTION_LINES ? [...lines.slice(0, SECTION_LINES), "…"] : lines;
    return `### ${heading}\n\n${fenced(clip(kept.join("\n"), SECTION_BYTES))}`;
  };
  const opening =
    OPENINGS[change.state] ?? "Slipway checks it again, and lands it, once it meets this repository's rules.";
  const reason = change.failure ? [change.failure.summary.split("\n")[0] ?? ""] : [];
  return [
    `Coding agents made this, as Slipway's change ${change.id}. ${opening}`,
    section("Goal", change.goal),
    section("Plan", change.tasks.map((task) => planOf(task, mask)).join("\n\n")),
    section("Verdicts", [...verdictsOf(change), ...reason].join("\n")),
  ].join("\n\n");
}
