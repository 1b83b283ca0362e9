// One reduction under way: a copy of the state that it may assign to, and the effects so far.
import type { Move } from "../../store/queue/submissions.ts";
import { type Candidate, membersOfCandidate } from "../candidates/candidate.ts";
import type { Effect } from "./events.ts";
import {
  type Attempt,
  type Finding,
  type Line,
  type Member,
  type QueueState,
  type Timer,
  type Tip,
  UNSET,
} from "./state.ts";
import { isSameStatus, QUEUED } from "./statuses.ts";

export interface Step {
  /** The values of its fields are shared with the earlier state, so they are replaced and never changed. */
  readonly state: { -readonly [Field in keyof QueueState]: QueueState[Field] };
  readonly effects: Effect[];
  /** A copy that this step has made, and so may change. Thousands of runs can end in one step. */
  ownAttempts?: Map<number, Attempt>;
}

export const idsOf = (candidate: Candidate): number[] =>
  membersOfCandidate(candidate).map(({ submission }) => submission.id);
export const idsIn = ({ candidates }: Line): number[] => candidates.map(({ submission }) => submission.id);

export const withEntry = <Key, Value>(map: ReadonlyMap<Key, Value>, key: Key, value: Value): Map<Key, Value> =>
  new Map(map).set(key, value);

export function without<Key, Value>(map: ReadonlyMap<Key, Value>, keys: readonly Key[]): ReadonlyMap<Key, Value> {
  if (!keys.some((key) => map.has(key))) return map;
  const rest = new Map(map);
  for (const key of keys) rest.delete(key);
  return rest;
}

export function updateMembers(
  { state }: Step,
  ids: readonly number[],
  change: (member: Member) => Partial<Member>,
): void {
  const changed = ids.flatMap((id) => state.members.get(id) ?? []);
  if (changed.length === 0) return;
  const members = new Map(state.members);
  for (const member of changed) members.set(member.submission.id, { ...member, ...change(member) });
  state.members = members;
}

export const updateMember = (step: Step, id: number, fields: Partial<Member>): void =>
  updateMembers(step, [id], () => fields);

/** Forgets some attempts, and cancels those of them that still run. */
export function dropAttempts({ state, effects }: Step, isObsolete: (attempt: Attempt, id: number) => boolean): void {
  const dropped: number[] = [];
  for (const [id, attempt] of state.attempts) {
    if (!isObsolete(attempt, id)) continue;
    dropped.push(id);
    if (!attempt.judgement) effects.push({ kind: "cancel", run: attempt.run });
  }
  state.attempts = without(state.attempts, dropped);
}

export function resetTimer({ state, effects }: Step, timer: Timer): void {
  if (state.timers[timer].isSet) effects.push({ kind: "clear-timer", timer });
  state.timers = { ...state.timers, [timer]: UNSET };
}

/** Leaves the tip, with its candidates. The attempts stay, and so do the probes that they may need. */
export function enterTip(step: Step, tip: Pick<Tip, "target" | "passedAt"> | undefined): void {
  const { state, effects } = step;
  const grounds = new Set([...state.attempts.values()].map(({ ground }) => ground.tip));
  const findings = new Map<string, Finding>();
  for (const [key, finding] of state.tip?.findings ?? []) {
    if (grounds.has(finding.at)) findings.set(key, finding);
    else if (finding.probe) effects.push({ kind: "cancel", run: finding.probe });
  }
  if (tip?.target.policy.id !== state.tip?.target.policy.id) {
    const predicted = [...state.members].flatMap(([id, { touch }]) => (touch ? [id] : []));
    updateMembers(step, predicted, () => ({ touch: undefined }));
    state.mustPredict = true;
  }
  state.tip = tip && { ...tip, findings, alone: new Map(), behind: new Map() };
  resetTimer(step, "look");
  resetTimer(step, "recheck");
}

/** As `enterTip`, for a move that the queue did not make, after which no attempt stands. */
export function startAfresh(step: Step, tip: Pick<Tip, "target" | "passedAt"> | undefined): void {
  dropAttempts(step, () => true);
  enterTip(step, tip);
  step.state.lines = [];
}

export function removeMembers({ state }: Step, ids: readonly number[]): void {
  state.members = without(state.members, ids);
  state.shown = without(state.shown, ids);
}

export function endMembers(step: Step, endings: readonly (readonly [number, Move])[]): void {
  for (const [id, move] of endings) step.effects.push({ kind: "move", id, move });
  removeMembers(
    step,
    endings.map(([id]) => id),
  );
}

/** Makes the store say this of the members, and that all others are plainly queued. */
export function show({ state, effects }: Step, statuses: ReadonlyMap<number, Move>): void {
  for (const [id, move] of statuses)
    if (!isSameStatus(state.shown.get(id) ?? QUEUED, move)) effects.push({ kind: "move", id, move });
  for (const [id, move] of state.shown)
    if (!statuses.has(id) && !isSameStatus(move, QUEUED)) effects.push({ kind: "move", id, move: QUEUED });
  state.shown = statuses;
}
