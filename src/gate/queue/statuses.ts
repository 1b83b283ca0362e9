// How each open submission stands, and why it waits.
import type { Move } from "../../store/queue/submissions.ts";
import { FOR_THOSE_AHEAD, forCause, SEARCHING } from "../submissions/waiting.ts";
import { type Line, MAIN, type Member, type QueueState } from "./state.ts";
import { failuresOf } from "./verdicts.ts";

export const QUEUED: Move = { state: "queued" };

/** For each submission that is in a running candidate, the shortest such trial. */
export function runningTrials({ lines, attempts }: QueueState): Map<number, number> {
  const trials = new Map<number, number>();
  for (const { candidates } of lines) {
    let holder: number | undefined;
    for (const { submission, parent } of candidates.toReversed()) {
      const attempt = attempts.get(submission.id);
      if (attempt?.trialId !== undefined && !attempt.judgement) holder = attempt.trialId;
      if (holder !== undefined) trials.set(submission.id, holder);
      if (!parent) holder = undefined;
    }
  }
  return trials;
}

const isSearched = ({ attempts }: QueueState, { lane, candidates }: Line): boolean =>
  lane.isSifting ||
  candidates.some(({ parent, submission }) => {
    const outcome = attempts.get(submission.id)?.judgement?.outcome;
    return parent && outcome && outcome.kind !== "passed";
  });

/** A lane's key changes with its front, and each change of a name is a write for every member. Its checks change less. */
function nameLanes(statuses: Map<number, Move>, lines: readonly Line[]): void {
  for (const { key, checks = [], members } of lines.map((line) => line.lane)) {
    const lane = (key !== MAIN && [...checks].sort()[0]) || null;
    for (const { submission } of members) {
      const status = statuses.get(submission.id) ?? QUEUED;
      if ((status.lane ?? null) !== lane) statuses.set(submission.id, { ...status, lane });
    }
  }
}

/**
 * The statuses of lines that are formed in full, without the plainly queued ones. `decided` has those that the verdicts
 * give, and `unplaced` are in no lane.
 */
export function statusesOf(
  state: QueueState,
  decided: ReadonlyMap<number, Move>,
  unplaced: readonly Member[],
): Map<number, Move> {
  const { lines, attempts, members, shown } = state;
  const statuses = new Map([...lines.flatMap(({ obstacles }) => [...obstacles]), ...decided]);
  const isSifting = lines.some(({ lane }) => lane.isSifting);
  for (const { submission, siftedOn } of unplaced)
    statuses.set(submission.id, { ...QUEUED, waiting: siftedOn && isSifting ? SEARCHING : FOR_THOSE_AHEAD });
  // The forge's answers, and the card of a blamed one, are written elsewhere.
  for (const [id, status] of shown) {
    const member = members.get(id);
    if (member && (member.isBlamed || member.submission.awaiting !== null)) statuses.set(id, status);
  }
  const trials = runningTrials(state);
  for (const line of lines) {
    const searching = isSearched(state, line) ? SEARCHING : undefined;
    for (const { submission, parent } of line.candidates) {
      const { id } = submission;
      if (statuses.has(id)) continue;
      const [trialId, attempt] = [trials.get(id), attempts.get(id)];
      const [status, failures] = [attempt?.judgement && shown.get(id), parent ? [] : failuresOf(attempt)];
      const waiting = failures.length > 0 ? forCause(failures) : searching;
      if (status?.state === "held" && trialId === undefined) statuses.set(id, status);
      else if (failures.length > 0) statuses.set(id, { state: "testing", trialId: attempt?.trialId, waiting });
      else if (trialId !== undefined) statuses.set(id, { state: "testing", trialId });
      else if (status) statuses.set(id, { ...status, waiting });
      else if (waiting) statuses.set(id, { ...QUEUED, waiting });
    }
  }
  nameLanes(statuses, lines);
  return statuses;
}

export const isSameStatus = (now: Move, next: Move): boolean =>
  now === next ||
  (now.state === next.state &&
    (next.trialId ?? now.trialId) === now.trialId &&
    (now.lane ?? null) === (next.lane ?? null) &&
    now.failure?.summary === next.failure?.summary &&
    now.waiting?.message === next.waiting?.message);
