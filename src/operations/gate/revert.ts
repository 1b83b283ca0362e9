import { readPriority } from "../../gate/submissions/priority.ts";
import { submitRevert } from "../../gate/submissions/revert.ts";
import { findSubmission, type SubmissionView, viewOf } from "../../gate/submissions/view.ts";
import type { Context, Watch } from "../context.ts";
import { audited } from "./audited.ts";
import { type SubmissionProgress, verdictOf } from "./progress.ts";

export interface RevertInput {
  readonly id: number | string;
  readonly priority?: string;
  /** False returns once it is queued. */
  readonly wait?: boolean;
}

/** Answers with the submission that takes the other out. */
export async function revert(
  context: Context,
  { id, priority, wait }: RevertInput,
  watch: Watch<SubmissionProgress> = {},
): Promise<SubmissionView> {
  const { host } = context;
  const queued = await audited(context, "revert", { id, priority }, async () => {
    context.submitter?.requireMaintainer("revert a submission");
    const binding = await context.bind();
    const wanted = priority === undefined ? undefined : readPriority(priority);
    return submitRevert(binding, findSubmission(host, binding.rig, id), wanted);
  });
  return viewOf(host, wait === false ? queued : await verdictOf(host, queued.id, watch));
}
