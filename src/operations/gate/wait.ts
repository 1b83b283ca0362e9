import { gateStatus } from "../../gate/status.ts";
import { findSubmission, type SubmissionView, viewOf } from "../../gate/submissions/view.ts";
import { waitAgain, waitFor } from "../../gate/submissions/wait.ts";
import { namingRig } from "../../rigs/naming-rig.ts";
import type { Context, Watch } from "../context.ts";
import { type SubmissionProgress, verdictOf } from "./progress.ts";

/** Also tries a held submission again, and starts a runner that was stopped. */
export async function wait(
  context: Context,
  { id }: { id: number | string },
  watch: Watch<SubmissionProgress> = {},
): Promise<SubmissionView> {
  const { host } = context;
  const submission = findSubmission(host, await context.rig(), id);
  return viewOf(host, await verdictOf(host, submission.id, watch, (options) => waitAgain(host, submission, options)));
}

/** A submission once it has ended, or as it is when the time is up or the signal aborts. */
export const waitBriefly = async (
  { host }: Context,
  id: number,
  timeoutMs: number,
  signal: AbortSignal,
): Promise<SubmissionView> => viewOf(host, await waitFor(host, id, { timeoutMs, signal }));

/** A submission as it is now. */
export async function submission(context: Context, { id }: { id: number | string }): Promise<SubmissionView> {
  const [{ host }, rig] = [context, await context.rig()];
  const found = findSubmission(host, rig, id);
  // Reading the status replaces a killed runner, which a caller that never waits would not notice.
  if (found.endedAt === null && gateStatus(host, rig, 0).paused && found.kind === "land")
    host.warn(namingRig("The queue is paused, so it lands nothing. To go on, run `slipway resume`.", rig.name));
  return viewOf(host, found);
}
