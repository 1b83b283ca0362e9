// Waiting for a submission, and saying what happens to it meanwhile.

import { named } from "../../gate/submissions/failure.ts";
import { headline, recordOf, type SubmissionView, viewOf } from "../../gate/submissions/view.ts";
import { type Progress, type WaitOptions, waitFor } from "../../gate/submissions/wait.ts";
import { waitingOf } from "../../gate/submissions/waiting.ts";
import type { Host } from "../../host/host.ts";
import { clip, oneLine, plural } from "../../host/values/text.ts";
import { type Submission, submissionById } from "../../store/queue/submissions.ts";
import { workspaceByItem } from "../../store/repositories/workspaces.ts";
import type { Watch } from "../context.ts";

export interface SubmissionProgress {
  readonly submission: SubmissionView;
  /** What is happening, in words. It may repeat. */
  readonly message: string;
  /** The wait is over. */
  readonly done: boolean;
}

export function describeProgress({ submission, paused, ahead, trial, remote, silence }: Progress): string {
  if (remote?.problem && !paused && !submission.awaiting) {
    return `waiting. ${remote.problem.message} ${remote.problem.hint}`;
  }
  if (trial?.endedAt === null) {
    const company = trial.size > 1 ? `, with ${plural(trial.size - 1, "other submission")}` : "";
    const before = trial.executor === "temporal" ? "waiting for a worker" : "checking out";
    return `${trial.step ? `running ${oneLine(trial.step)}` : before}${company}`;
  }
  if (paused) return "the queue is paused; `slipway resume` starts it";
  if (silence) return silence;
  if (submission.awaiting) return `waiting for ${submission.awaiting}`;
  if (submission.waiting?.code === "cause") return clip(oneLine(submission.waiting.message.replace(/\s+/g, " ")), 500);
  if (submission.waiting && submission.state === "queued") return submission.waiting.message;
  if (trial?.outcome === "lost") return "the run gave no outcome; trying again";
  if (submission.state === "testing")
    return trial?.outcome === "failed" ? "a check failed; finding the cause" : "landing";
  return ahead > 0 ? `queued behind ${ahead}` : "waiting for a slot";
}

export async function verdictOf(
  host: Host,
  id: number,
  { onProgress, signal }: Watch<SubmissionProgress>,
  wait = (options: WaitOptions) => waitFor(host, id, options),
): Promise<Submission> {
  const tell = (progress: Progress): void => {
    const submission = { ...recordOf(progress.submission), waiting: waitingOf(host, progress.submission) };
    onProgress?.({ submission, message: describeProgress(progress), done: false });
  };
  const ended = await wait({ signal, onProgress: onProgress && tell });
  if (ended.endedAt === null) signal?.throwIfAborted();
  onProgress?.({ submission: viewOf(host, ended), message: headline(recordOf(ended)), done: true });
  return ended;
}

/** The workspace that a submission came from: how a command names it, and where it is if it is still there. */
export function workspaceOf(host: Host, id: number): { argument: string; path?: string } | undefined {
  const submission = submissionById(host, id);
  if (!submission || submission.workspaceId === null) return undefined;
  const workspace = workspaceByItem(host, submission.rigId, submission.item);
  return { argument: named(submission), path: workspace?.id === submission.workspaceId ? workspace.path : undefined };
}
