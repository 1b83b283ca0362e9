import { EXIT_OF, headline, type SubmissionView } from "../../../gate/submissions/view.ts";
import { EXIT } from "../../../host/errors.ts";
import { isInside } from "../../../host/paths.ts";
import { oneLine, plural, shellWord, shortSha } from "../../../host/values/text.ts";
import type { Context } from "../../../operations/context.ts";
import { workspaceOf } from "../../../operations/gate/progress.ts";
import type { Answer } from "../../command.ts";
import type { Terminal } from "../../terminal.ts";
import { STYLE_OF } from "./state-styles.ts";

export const cardBody = (
  terminal: Terminal,
  { summary, paths, hint }: NonNullable<SubmissionView["failure"]>,
): string[] => [
  ...summary.split("\n").map((line) => `  ${line}`.trimEnd()),
  ...paths.map((path) => `    ${oneLine(path)}`),
  `${terminal.paint("cyan", "next:")} ${hint}`,
];

function checkCount({ checkCounts: { ran, failed, reused } }: SubmissionView): string[] {
  const ofThose = failed > 0 ? ` (${failed} failed)` : "";
  return ran + reused > 0 ? [`${plural(ran, "check")} ran${ofThose}, ${reused} reused`] : [];
}

export function card(terminal: Terminal, view: SubmissionView): string {
  const title = `${terminal.paint("bold", oneLine(view.item))} (#${view.id}) ${terminal.paint(STYLE_OF[view.state], headline(view))}`;
  const flaky = view.flaky.map(
    (name) => `${terminal.paint("yellow", "flaky:")} "${name}" has both passed and failed on these files.`,
  );
  const warnings = view.warnings.map((warning) => `${terminal.paint("yellow", "warning:")} ${warning}`);
  const waiting = view.waiting && view.state !== "held" ? [view.waiting.message.replace(/^/gm, "  ")] : [];
  const count = checkCount(view).map((line) => `  ${terminal.paint("dim", line)}`);
  const decisions = [
    view.endedAt === null && view.priority !== "normal" && `  Its priority is ${view.priority}.`,
    view.approval && `  ${oneLine(view.approval.by)} has approved ${shortSha(view.head)}.`,
    view.revertedBy && `  Submission ${view.revertedBy} has reverted it.`,
  ].flatMap((line) => line || []);
  return [
    title,
    ...count,
    ...decisions,
    ...waiting,
    ...flaky,
    ...warnings,
    ...(view.failure ? cardBody(terminal, view.failure) : []),
  ].join("\n");
}

/** A card says "fix it", which from another folder, as after `init`, leaves open where. */
export function whereToFix({ host, cwd }: Context, { id, state, followedBy }: SubmissionView): string | undefined {
  const path = !followedBy && (state === "failed" || state === "conflict") ? workspaceOf(host, id)?.path : undefined;
  return path === undefined || isInside(cwd, path)
    ? undefined
    : `The work is in its workspace: \`cd ${shellWord(path)}\`.`;
}

/** The answer of a command that waited for a submission. */
export const verdictAnswer = (terminal: Terminal, data: SubmissionView): Answer => ({
  data,
  text: card(terminal, data),
  exit: EXIT_OF[data.state],
});

/** The answer of a command that did not wait. */
export const queuedAnswer = (terminal: Terminal, data: SubmissionView): Answer => ({
  ...verdictAnswer(terminal, data),
  exit: EXIT.done,
  hint: `Follow it with \`slipway wait ${data.id}\`.`,
});
