// How each open submission stands, and why it waits.
import type { Move } from "../../store/queue/submissions.ts";
import { SEARCHING } from "../submissions/waiting.ts";
import type { QueueState } from "./state.ts";

export const QUEUED: Move = { state: "queued" };

/** For each submission that is in a running candidate, the shortest such trial. */
export function runningTrials({ line, attempts }: QueueState): Map<number, number> {
  const trials = new Map<number, number>();
  let holder: number | undefined;
  for (const { submission, parent } of line.candidates.toReversed()) {
    const attempt = attempts.get(submission.id);
    if (attempt?.trialId !== undefined && !attempt.judgement) holder = attempt.trialId;
    if (holder !== undefined) trials.set(submission.id, holder);
    if (!parent) holder = undefined;
  }
  return trials;
}

/** The statuses of a line that is formed in full, without the plainly queued ones. `held` has those behind a red target. */
export function statusesOf(state: QueueState, held: ReadonlyMap<number, Move>): Map<number, Move> {
  const { line, attempts, members, shown } = state;
  const statuses = new Map([...line.obstacles, ...held]);
  // The forge's answers, and the card of a blamed one, are written elsewhere.
  for (const [id, status] of shown) {
    const member = members.get(id);
    if (member && (member.isBlamed || member.submission.awaiting !== null)) statuses.set(id, status);
  }
  const trials = runningTrials(state);
  const hasFailedBatch = line.candidates.some(({ parent, submission }) => {
    const outcome = attempts.get(submission.id)?.judgement?.outcome;
    return parent && outcome && outcome.kind !== "passed";
  });
  const waiting = hasFailedBatch ? SEARCHING : undefined;
  for (const { submission } of line.candidates) {
    const { id } = submission;
    if (statuses.has(id)) continue;
    const [trialId, status] = [trials.get(id), attempts.get(id)?.judgement && shown.get(id)];
    if (trialId !== undefined) statuses.set(id, { state: "testing", trialId });
    else if (status) statuses.set(id, { ...status, waiting: status.state === "held" ? undefined : waiting });
    else if (waiting) statuses.set(id, { ...QUEUED, waiting });
  }
  return statuses;
}

export const isSameStatus = (now: Move, next: Move): boolean =>
  now === next ||
  (now.state === next.state &&
    (next.trialId ?? now.trialId) === now.trialId &&
    now.failure?.summary === next.failure?.summary &&
    now.waiting?.message === next.waiting?.message);
