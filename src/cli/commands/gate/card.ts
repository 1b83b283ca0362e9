import { EXIT_OF, headline, type SubmissionView, viewOf } from "../../../gate/submissions/view.ts";
import type { Host } from "../../../host/host.ts";
import { isInside } from "../../../host/paths.ts";
import { oneLine, shellWord } from "../../../host/values/text.ts";
import type { Failure, Submission } from "../../../store/queue/submissions.ts";
import { workspaceByItem } from "../../../store/repositories/workspaces.ts";
import type { Answer } from "../../command.ts";
import type { Style, Terminal } from "../../terminal.ts";

export const STYLE_OF: Readonly<Record<Submission["state"], Style>> = {
  queued: "dim",
  testing: "cyan",
  held: "yellow",
  landed: "green",
  passed: "green",
  failed: "red",
  conflict: "red",
  withdrawn: "dim",
  error: "yellow",
};

export const cardBody = (terminal: Terminal, { summary, paths, hint }: Failure): string[] => [
  ...summary.split("\n").map((line) => `  ${line}`.trimEnd()),
  ...paths.map((path) => `    ${oneLine(path)}`),
  `${terminal.paint("cyan", "next:")} ${hint}`,
];

export function card(terminal: Terminal, view: SubmissionView): string {
  const title = `${terminal.paint("bold", oneLine(view.item))} (#${view.id}) ${terminal.paint(STYLE_OF[view.state], headline(view))}`;
  const flaky = view.flaky.map(
    (name) => `${terminal.paint("yellow", "flaky:")} "${name}" has both passed and failed on these files.`,
  );
  const warnings = view.warnings.map((warning) => `${terminal.paint("yellow", "warning:")} ${warning}`);
  const waiting = view.waiting && view.state !== "held" ? [`  ${view.waiting.message}`] : [];
  return [title, ...waiting, ...flaky, ...warnings, ...(view.failure ? cardBody(terminal, view.failure) : [])].join(
    "\n",
  );
}

/** A card says "fix it", which from another folder, as after `init`, leaves open where. */
export function whereToFix(
  host: Host,
  cwd: string,
  { state, rigId, item, workspaceId }: Submission,
): string | undefined {
  const workspace = state === "failed" || state === "conflict" ? workspaceByItem(host, rigId, item) : undefined;
  if (workspace?.id !== workspaceId || isInside(cwd, workspace.path)) return undefined;
  return `The work is in its workspace: \`cd ${shellWord(workspace.path)}\`.`;
}

/** The answer of a command that waited for a submission. */
export function verdictAnswer(host: Host, terminal: Terminal, submission: Submission): Answer {
  const data = viewOf(host, submission);
  return { data, text: card(terminal, data), exit: EXIT_OF[submission.state] };
}

/** What `check --apply` did to the files. */
export function appliedLines(applied: readonly string[], left: readonly string[]): string[] {
  if (applied.length + left.length === 0) return ["There was nothing to apply."];
  return [
    ...applied.map((path) => `applied: ${oneLine(path)}`),
    ...left.map((path) => `not applied: ${oneLine(path)}`),
  ];
}
