// The one word for a rig or a submission, from the fields that `status --json` has too.
import type { RigSummary, Submission } from "../../http/shapes.ts";

export const OPEN_STATES = "queued,testing,held";

export const needsApproval = ({ state, failure }: Submission): boolean =>
  state === "held" && failure?.code === "needs_approval";

/** A pause lets a run that is under way finish. */
export const isRunning = ({ state, waiting }: Submission): boolean =>
  state === "testing" && (!waiting || waiting.code === "paused");

export function standingOf(submission: Submission): string {
  const { state, endedAt, waiting } = submission;
  if (needsApproval(submission)) return "needs approval";
  if (endedAt || state === "held" || isRunning(submission)) return state;
  return waiting?.code === "paused" || waiting?.code === "stopped" ? waiting.code : "waiting";
}

export const countOpen = ({ counts }: RigSummary): number =>
  counts.approvals + counts.blocked + counts.running + counts.waiting;
/** A change that the policy holds is counted as its submission. */
export const countNeeds = ({ counts, reviews }: RigSummary): number =>
  counts.approvals + counts.blocked + counts.unmended + reviews.filter(({ held }) => held === null).length;

/** A stopped runner matters only while work waits for it. */
export const isStalled = ({ stopped, counts }: RigSummary): boolean => stopped && counts.waiting + counts.blocked > 0;

export function rigState(rig: RigSummary): string {
  const { problems, red, audit, paused, remote, counts } = rig;
  if (problems.length > 0) return "needs repair";
  if (red?.confirmed || audit?.failure) return "red";
  if (paused) return "paused";
  if (isStalled(rig)) return "stopped";
  if (remote?.problem) return "no worker";
  if (countNeeds(rig) > 0) return "needs you";
  if (counts.running > 0) return "testing";
  if (counts.waiting > 0) return "waiting";
  if (red) return "was red";
  return rig.inspectedAt ? "healthy" : "inspecting";
}
