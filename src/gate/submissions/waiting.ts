// Why an open submission waits, in every wording.
import type { Host } from "../../host/host.ts";
import { clip, inQuotes, printable, someOf } from "../../host/values/text.ts";
import { runnerRecord } from "../../store/processes/runner.ts";
import { awaitsApproval, type Submission, type Waiting } from "../../store/queue/submissions.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import type { FailedStep } from "./failure.ts";

const named = ({ item, id }: Submission): string => `${inQuotes(clip(item, 100))} (#${id})`;

const FOR_SLOT: Waiting = { code: "slot", message: "It waits for a slot." };
const PAUSED: Waiting = { code: "paused", message: "The queue is paused; `slipway resume` starts it." };

export const SEARCHING: Waiting = {
  code: "search",
  message: "A batch has failed, and its culprit is being looked for.",
};

export const FOR_THOSE_AHEAD: Waiting = {
  code: "ahead",
  message: "It waits to see whether the work ahead of it lands.",
};

export const BEHIND_CLAIM: Waiting = {
  code: "ahead",
  message: "It waits for other work that has to be checked again, and so lands first.",
};

/** Between a failure and its verdict, while the target and the work that has landed are tried. */
export function forCause(failures: readonly FailedStep[]): Waiting {
  const checks = clip(someOf(failures.map(({ check }) => inQuotes(check))), 300);
  const output = clip(printable(failures[0]?.summary ?? ""), 1000);
  return { code: "cause", message: `It failed ${checks}, and the target is being ruled out as the cause.\n${output}` };
}

export const forParent = (parent: Submission): Waiting => ({
  code: "parent",
  message: `It waits for ${named(parent)}, which it is stacked on.`,
  submissions: [parent.id],
});

export const forConflict = (ahead: readonly Submission[], paths: readonly string[]): Waiting => ({
  code: "conflict",
  message: `It conflicts with ${someOf(ahead.map(named)) || "work ahead of it"} in ${clip(someOf(paths), 500)}, and waits to see whether that lands.`,
  submissions: ahead.map(({ id }) => id),
  paths: paths.slice(0, 100),
});

export const forRegeneration = (paths: readonly string[]): Waiting => ({
  code: "regenerate",
  message: `It waits for ${clip(someOf(paths), 500)} to be regenerated.`,
  paths: paths.slice(0, 100),
});

/** `null` once it has ended, and while a run or a push is under way for it. */
export function waitingOf(host: Host, submission: Submission): Waiting | null {
  const { id, kind, state, endedAt, awaiting, failure, waiting } = submission;
  if (endedAt !== null) return null;
  if (awaitsApproval(submission))
    return { code: "needs_approval", message: `It has passed, and waits for \`slipway approve ${id}\`.` };
  if (kind === "land" && rigById(host, submission.rigId)?.paused) return PAUSED;
  if (runnerRecord(host).stoppedAt !== null)
    return { code: "stopped", message: `The runner was stopped; \`slipway wait ${id}\` starts it.` };
  if (state === "held") return { code: "held", message: failure?.summary.split("\n")[0] ?? "It is held." };
  if (awaiting !== null) return { code: "forge", message: `It waits for ${awaiting}.` };
  return waiting ?? (state === "queued" ? FOR_SLOT : null);
}
