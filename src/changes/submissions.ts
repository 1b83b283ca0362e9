// A change's dealings with the gate.

import { setTimeout as sleep } from "node:timers/promises";
import { disarmed } from "../forges/disarm.ts";
import type { Source } from "../gate/submissions/source.ts";
import { type SubmitRequest, submitSource } from "../gate/submissions/submit.ts";
import { waitFor } from "../gate/submissions/wait.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { SECOND } from "../host/values/duration.ts";
import { clip, oneLine } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { UNREACHABLE } from "../rigs/canonical.ts";
import { type Change, isChangeBranch, type Task, updateChange } from "../store/apps/changes.ts";
import { awaitsApproval, openSubmissions, type Submission, submissionById } from "../store/queue/submissions.ts";
import { Awaiting, type Conducting } from "./conducting.ts";

/** Under this name the whole change is submitted, so the target's history shows it. */
export function itemOf({ id, title, offer }: Change): string {
  const words = clip(oneLine(title ?? ""), 100);
  return `change ${id}: ${offer ? disarmed(words) : words}`;
}

export function lastSubmission(host: Host, task: Task): Submission | undefined {
  const id = task.submissions.at(-1);
  return id === undefined ? undefined : submissionById(host, id);
}

/** Found in the queue, since a crash may have come between a submission and the record of it. */
export const openSubmissionsOf = (host: Host, change: Change): Submission[] =>
  openSubmissions(host, change.rigId).filter(({ target, item }) => target === change.branch || item === itemOf(change));

/** An agent's work has no right to change the policy. */
export const submitWork = (
  binding: Binding,
  agent: string,
  source: Source,
  into: string,
  more?: Partial<Pick<SubmitRequest, "kind" | "review">>,
): Promise<Submission> =>
  submitSource(binding, source, {
    kind: "land",
    into,
    ...more,
    keepsGrants: true,
    submitter: {
      profile: null,
      agent,
      isMaintainer: false,
      requireMaintainer(what) {
        throw refusal("role_forbids", `A change may not ${what}.`, "Land that edit yourself, from a workspace.");
      },
    },
  });

/** Submits the whole change to its target. An approval counts only for the head that was shown. */
export async function submitWhole({ binding, agent, change }: Conducting, work: Omit<Source, "item">): Promise<number> {
  const review = { isReviewed: change.isReviewed, approval: work.head === change.head ? change.approval : null };
  const { id, item } = await submitWork(binding, agent, { ...work, item: itemOf(change) }, change.target, { review });
  // A label may just have queued its request. That submission is not the change's to follow or withdraw.
  const isOthers = change.offer && item !== itemOf(change);
  updateChange(binding.host, change.id, { state: "landing", submissionId: isOthers ? null : id });
  return id;
}

/**
 * The submission once it has ended or is held. A canonical that is away is waited for.
 * Throws `Awaiting` when the whole change is held for approval.
 */
export async function verdictOn(host: Host, id: number, signal: AbortSignal): Promise<Submission> {
  for (; ; await sleep(SECOND, undefined, { signal })) {
    const submission = await waitFor(host, id, { signal });
    signal.throwIfAborted();
    const isAway = submission.state === "held" && submission.failure?.code === UNREACHABLE;
    if (!isAway && !awaitsApproval(submission)) return submission;
    // An earlier version held tasks for approval too, and such a hold may still stand.
    if (!isAway && !isChangeBranch(host, submission.rigId, submission.target))
      throw new Awaiting("landing", { head: submission.head, submissionId: id });
  }
}

/** Whether the work is at fault, and not the host or the target. */
export const isBlamed = ({ state }: Submission): boolean => state === "failed" || state === "conflict";
