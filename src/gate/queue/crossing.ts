// Where lanes meet: which of them may land, what a landing does to the others, and who gets the slots.
// These are rules 3 and 4 of lanes.ts.
import { isGraph } from "../../checks/policy/needs.ts";
import { sharesAny } from "./lanes.ts";
import { type Attempt, type Line, MAIN, type QueueState, type Tip, UNPROVED } from "./state.ts";
import { dropAttempts, idsIn, type Step, updateMembers } from "./step.ts";
import { actionsOf } from "./verdicts.ts";

const NO_CLAIM = Number.MAX_SAFE_INTEGER;

const claimOf = ({ members }: QueueState, { candidates }: Line): number =>
  candidates.reduce((first, { submission }) => Math.min(first, members.get(submission.id)?.claim ?? first), NO_CLAIM);

/** The earliest claim first, and then in the order of the queue. */
function byClaim(state: QueueState): { line: Line; claim: number }[] {
  return state.lines.map((line) => ({ line, claim: claimOf(state, line) })).sort((a, b) => a.claim - b.claim);
}

/** The candidates whose runs serve urgent work. In a batch that is all of them. */
export function urgentIn({ members }: QueueState, line: Line): number[] {
  const urgent = idsIn(line).filter((id) => members.get(id)?.isUrgent);
  return urgent.length > 0 && line.shape === "prefixes" ? idsIn(line) : urgent;
}

/** Work that touches no check is proved without a run, and so needs no slot. */
export const needsNoRun = ({ attempts }: QueueState, line: Line): boolean =>
  line.lane.checks?.size === 0 && line.lane.key !== UNPROVED && !idsIn(line).some((id) => attempts.has(id));

/** Those of the `ready` lines that no earlier claim keeps from landing. They share no check. */
export function freeToLand(state: QueueState, ready: ReadonlySet<Line>): Line[] {
  const [free, taken] = [[] as Line[], new Set<string>()];
  for (const { line, claim } of ready.size > 0 ? byClaim(state) : []) {
    const { key, checks = [] } = line.lane;
    const isFree = ready.has(line) && !sharesAny(checks, taken);
    if (isFree) free.push(line);
    if (claim !== NO_CLAIM && key === UNPROVED) break;
    if (isFree || claim !== NO_CLAIM) for (const check of checks) taken.add(check);
  }
  return free;
}

/** Has these members run again on the tip, with a claim. A failure stands, since it says where to search. */
export function runAgain(step: Step, ids: readonly number[], isUnproved = false): void {
  const [again, { sequence }] = [new Set(ids), step.state];
  dropAttempts(step, ({ judgement }, id) => again.has(id) && (isUnproved || judgement?.outcome.kind !== "failed"));
  updateMembers(step, ids, (member) => ({
    claim: member.claim ?? sequence,
    isUnproved: isUnproved || member.isUnproved,
  }));
}

/** After a landing of the members `landed`. `tested` is the trial of that very tree, if one was run. */
export function crossLines(step: Step, tip: Tip["target"], landed: ReadonlySet<number>, tested?: Attempt): void {
  const { state } = step;
  // The store is read before each answer, so only the lines still have those members.
  const members = state.lines.flatMap(({ lane }) => lane.members.filter(({ submission }) => landed.has(submission.id)));
  const touched = new Set(members.flatMap(({ touch }) => touch?.checks ?? []));
  const [attempts, again] = [new Map(state.attempts), [] as number[]];
  state.lines = state.lines.map((line) => {
    const ids = idsIn(line);
    const gone = ids.filter((id) => landed.has(id)).length;
    const isOutdated = gone === 0 && sharesAny(line.lane.checks ?? [], touched);
    let held = 0;
    for (const [index, id] of ids.entries()) {
      const attempt = attempts.get(id);
      if (!attempt || landed.has(id)) continue;
      if (attempt.judgement?.outcome.kind !== "failed") held = index + 1;
      attempts.set(id, {
        ...attempt,
        ...(gone > 0 && { ground: tip, size: attempt.size - gone }),
        isBehind: attempt.isBehind || gone === 0 || !tested,
        isOutdated: attempt.isOutdated || isOutdated,
      });
    }
    // A run of the main lane goes on, since it finds the culprits before that lane makes all others wait.
    if (isOutdated && line.lane.key !== MAIN) again.push(...ids.slice(0, held));
    return isOutdated ? { ...line, isOutdated } : line;
  });
  state.attempts = attempts;
  runAgain(step, again);
}

/**
 * Up to `most` candidates to start. Each idle lane gets one, the urgent first. A further trial in a lane starts only if the `free` slots
 * that are left would hold all its checks at once.
 */
export function shareAmongLanes(state: QueueState, tip: Tip, free: number, most: number): number[] {
  const starts = (line: Line, count: number): number[] =>
    actionsOf(state, tip, line, count).flatMap(({ kind, id }) => (kind === "start" ? [id] : []));
  const { policy } = tip.target;
  const runsAtOnce = policy.kind === "valid" && isGraph(policy.policy);
  const lines = byClaim(state).map(({ line }) => line);
  const urgent = new Set(lines.filter((line) => urgentIn(state, line).length > 0));
  const shares = [...urgent, ...lines.filter((line) => !urgent.has(line))].map((line) => {
    const { checks, isSifting, isContested } = line.lane;
    const attempts = idsIn(line).flatMap((id) => state.attempts.get(id) ?? []);
    const isIdle = attempts.every(({ judgement }) => judgement);
    // A shorter pass would only be outdated, so it is worth a run only in the search for a culprit.
    const isSingle = isContested && attempts.every(({ judgement }) => !judgement);
    const wants = needsNoRun(state, line) ? 0 : starts(line, most).length;
    const needs = Math.min(wants, isSifting ? wants : Number(isIdle));
    return {
      line,
      needs,
      wants: isSingle ? needs : wants,
      got: 0,
      weight: (runsAtOnce && !isSifting && checks?.size) || 1,
    };
  });
  let [left, room] = [most, free];
  const give = (share: (typeof shares)[number], count: number): void => {
    share.got += count;
    left -= count;
    room -= count * share.weight;
  };
  for (const share of shares) give(share, Math.min(left, share.needs));
  const fits = ({ got, wants, weight }: (typeof shares)[number]): boolean => left > 0 && got < wants && weight <= room;
  for (let open = shares.filter(fits); open.length > 0; open = open.filter(fits))
    for (const share of open) if (fits(share)) give(share, 1);
  return shares.flatMap(({ line, got }) => (got > 0 ? starts(line, got) : []));
}
