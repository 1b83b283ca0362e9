// Which submissions share a line. Each lane follows the rules of schedule.ts by itself, and these hold between lanes:
// 1. A submission joins the lane that shares a check with it, or opens one. One that touches most checks, or would join
//    two lanes, goes to the main lane. So do later ones that share a check with that, unless the queue is crowded.
// 2. Submissions of one item, of one stack or to one file keep their order. One with no prediction, such as a change
//    of the policy, waits for all ahead of it, and all behind it wait for it.
// 3. A lane's runs go on while other lanes land. Its pass then lands if it can be proved on the new tip.
// 4. A pass that a landing has outdated is run again with a claim: until its verdict, no later claim and no other work
//    lands on its checks. One that could not be proved for a reason that nobody predicted claims every check.
// 5. When a batch of the main lane fails, those that touch a failed check are each tried alone, on that check only.
// 6. A submission that has failed alone steps aside while the target is asked, and its lane goes on without it.
// 7. A request that the gate has brought up to date has the turn: all others wait until it ends, unless it is held or
//    stacked on one of them.
// Predictions only choose what runs when. What lands has a passed judgement on its very tree.
import { isCrowded } from "./schedule.ts";
import {
  type Attempt,
  type Lane,
  MAIN,
  type Member,
  type QueueState,
  type Tip,
  type Touch,
  UNPROVED,
} from "./state.ts";
import { redChecks } from "./verdicts.ts";

type Predicted = Member & { readonly touch: Touch };

export interface Sorting {
  readonly lanes: readonly Lane[];
  /** In no lane until work ahead of them has ended. */
  readonly waiting: readonly Member[];
}

const WAITING = "waiting";
const ASIDE = "aside";

export const isWide = (touched: number, checks: number): boolean => touched > checks / 2;

export const isInLine = ({ isBlamed, submission }: Member): boolean => !isBlamed && submission.awaiting === null;

const hasFailedAlone = (attempt: Attempt | undefined): boolean =>
  attempt?.size === 1 && attempt.judgement?.outcome.kind === "failed";

/** Its parent may wait days for approval, and nobody is to wait behind it meanwhile. */
const isHeldByParent = ({ submission }: Member): boolean => submission.failure?.code === "parent_held";

export const sharesAny = (some: Iterable<string>, others: ReadonlySet<string>): boolean => {
  for (const each of some) if (others.has(each)) return true;
  return false;
};

/** The members that go in lanes: those before the first that all others must stay behind. */
function beforeFence({ members }: QueueState): Predicted[] {
  const predicted: Predicted[] = [];
  let lastOf: Map<number | null, Member> | undefined;
  /** It could wait for a parent that in turn keeps its place behind it. */
  function isAheadOfParent({ submission, place }: Member): boolean {
    return (submission.lineage.parents ?? []).some(({ workspaceId }) => {
      lastOf ??= new Map([...members.values()].map((member) => [member.submission.workspaceId, member]));
      return (lastOf.get(workspaceId)?.place ?? 0) > place;
    });
  }
  for (const member of members.values()) {
    if (!isInLine(member)) continue;
    if (!member.touch || member.isSolo || member.submission.adoptPolicy || isAheadOfParent(member)) break;
    predicted.push(member as Predicted);
  }
  return predicted;
}

/** A member stays in its lane for as long as a trial holds it. */
function lanesInUse({ lines, attempts }: QueueState): Map<number, string> {
  const keys = new Map<number, string>();
  for (const { lane, candidates } of lines) {
    if (lane.key === UNPROVED || lane.key.startsWith(ASIDE)) continue;
    // The first to come has had no prediction, and need not stay in the main lane for that.
    if (!lane.checks && candidates.length === 1) continue;
    let isHeld = false;
    for (const { submission } of candidates.toReversed()) {
      const attempt = attempts.get(submission.id);
      isHeld ||= attempt !== undefined && !hasFailedAlone(attempt);
      if (isHeld) keys.set(submission.id, lane.key);
    }
  }
  return keys;
}

/** Rules 1, 2 and 6. */
function sortByKey(state: QueueState, members: readonly Predicted[]): Map<string, Predicted[]> {
  const [inUse, mainDraws] = [lanesInUse(state), !isCrowded(state.members.size, state.risk)];
  const [laneOfCheck, laneOfTie, mainChecks] = [
    new Map<string, string>(),
    new Map<string, string>(),
    new Set<string>(),
  ];
  const isOpen = (key: string): boolean => key !== WAITING && key !== UNPROVED && !key.startsWith(ASIDE);

  function takeChecks(key: string, { checks }: Touch): void {
    if (key === MAIN) for (const check of mainDraws ? checks : []) mainChecks.add(check);
    else if (isOpen(key)) for (const check of checks) laneOfCheck.set(check, key);
  }

  function laneByChecks({ submission, touch, siftedOn }: Predicted, tied: string | undefined): string {
    if (touch.isWide || siftedOn || sharesAny(touch.checks, mainChecks)) return MAIN;
    let found = tied;
    for (const check of touch.checks) {
      const key = laneOfCheck.get(check) ?? found;
      if (found && key !== found) return MAIN;
      found = key;
    }
    return found ?? `lane ${submission.id}`;
  }

  function keyOf(member: Predicted): string {
    const { submission, touch, isUnproved } = member;
    if (isHeldByParent(member) || hasFailedAlone(state.attempts.get(submission.id))) return `${ASIDE} ${submission.id}`;
    const tied = touch.ties
      .concat(touch.follows)
      .map((tie) => laneOfTie.get(tie))
      .filter((key) => key !== undefined);
    const key = isUnproved ? UNPROVED : (inUse.get(submission.id) ?? laneByChecks(member, tied.find(isOpen)));
    return tied.every((other) => other === key) ? key : WAITING;
  }

  for (const { submission, touch } of members) {
    const key = inUse.get(submission.id);
    if (key && key !== MAIN) takeChecks(key, touch);
  }
  const groups = new Map<string, Predicted[]>();
  for (const member of members) {
    const key = keyOf(member);
    takeChecks(key, member.touch);
    for (const tie of isHeldByParent(member) ? [] : member.touch.ties) laneOfTie.set(tie, key);
    if (!groups.get(key)?.push(member)) groups.set(key, [member]);
  }
  return groups;
}

function checksOf(members: readonly Predicted[]): Set<string> {
  const checks = new Set<string>();
  for (const { touch } of members) for (const check of touch.checks) checks.add(check);
  return checks;
}

/** The main lane takes no newcomers into a batch that is being sifted, has a claim, or may yet be outdated. */
function mainLane({ attempts }: QueueState, all: readonly Predicted[], others: readonly Lane[]): Lane {
  const suspects = all.filter(({ suspectOf }) => suspectOf);
  if (suspects.length > 0) return { key: MAIN, members: suspects, checks: checksOf(suspects), isSifting: true };
  const upToLast = (isIn: (member: Member) => unknown): readonly Predicted[] | undefined => {
    const last = all.findLastIndex(isIn);
    return last < 0 ? undefined : all.slice(0, last + 1);
  };
  const touched = checksOf(all);
  const isContested = others.some(({ checks = [] }) => sharesAny(checks, touched));
  const members =
    upToLast(({ claim }) => claim) ??
    upToLast(({ siftedOn }) => siftedOn) ??
    upToLast(({ submission }) => isContested && attempts.has(submission.id)) ??
    all;
  return {
    key: MAIN,
    members,
    checks: members === all ? touched : checksOf(members),
    isFixed: members !== all,
    isContested,
  };
}

/** Rule 7. */
function forTurn({ members }: QueueState): Sorting | undefined {
  for (const member of members.values()) {
    const { lineage, state } = member.submission;
    if (!lineage.hasTurn || state === "held" || member.isBlamed) continue;
    const others = [...members.values()].filter((other) => other !== member);
    const parents = new Set<number | null>(lineage.parents?.map(({ workspaceId }) => workspaceId));
    if (others.some(({ submission }) => parents.has(submission.workspaceId))) continue;
    return { lanes: [{ key: MAIN, members: [member] }], waiting: others.filter(isInLine) };
  }
  return undefined;
}

export function sortIntoLanes(state: QueueState, tip: Tip): Sorting {
  const turn = forTurn(state);
  if (turn) return turn;
  const predicted = state.isOneByOne || redChecks(tip).length > 0 ? [] : beforeFence(state);
  if (predicted.every(isHeldByParent))
    return { lanes: [{ key: MAIN, members: [...state.members.values()] }], waiting: [] };
  const groups = sortByKey(state, predicted);
  const lanes: Lane[] = [...groups]
    .filter(([key]) => key !== MAIN && key !== WAITING)
    .map(([key, members]) => ({ key, members, checks: checksOf(members) }));
  const main = groups.get(MAIN);
  if (main) lanes.push(mainLane(state, main, lanes));
  const last = predicted.at(-1) as Member;
  const inMain = new Set(lanes.find(({ key }) => key === MAIN)?.members);
  const waiting: Member[] = [...(groups.get(WAITING) ?? []), ...(main ?? []).filter((member) => !inMain.has(member))];
  let isFenced = false;
  for (const member of state.members.values()) {
    if (isFenced && isInLine(member)) waiting.push(member);
    isFenced ||= member === last;
  }
  return { lanes: lanes.sort((a, b) => (a.members[0]?.place ?? 0) - (b.members[0]?.place ?? 0)), waiting };
}
