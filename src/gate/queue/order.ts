// The order of the line.
// 1. A submission joins at the back, and moves ahead of those with a lower priority.
// 2. It takes along the work that it builds on, and work that has passed. Only a high one passes work that is running.
// 3. Once a submission has been passed 10 times by one priority, that priority stays behind it.
import { outranks, type Priority, type Submission } from "../../store/queue/submissions.ts";
import type { Member, QueueState } from "./state.ts";
import { idsOf } from "./step.ts";

const MOST_PASSINGS = 10;

/** One that is held loses nothing by being passed. */
const passings = ({ submission, passedBy }: Member, by: Priority): number =>
  submission.state === "held" ? 0 : (passedBy?.[by] ?? 0);

const isOverdue = (member: Member, by: Priority): boolean => passings(member, by) >= MOST_PASSINGS;

function buildsOn({ item, workspaceId, lineage }: Submission, earlier: Submission): boolean {
  if (workspaceId === earlier.workspaceId && (workspaceId !== null || item === earlier.item)) return true;
  return (lineage.parents ?? []).some((parent) => parent.workspaceId === earlier.workspaceId);
}

/** The members whose trial a submission of this priority leaves alone. */
function spared({ attempts }: QueueState, priority: Priority): Set<number> {
  const kept = [...attempts.values()].filter(
    ({ judgement, only }) => priority !== "high" || (judgement?.outcome.kind === "passed" && !only),
  );
  return new Set(kept.flatMap(({ candidate }) => idsOf(candidate)));
}

/** Moves the member at `index` as far ahead as it may go. */
function moveAhead(state: QueueState, line: Member[], index: number): void {
  const member = line[index] as Member;
  const { priority } = member.submission;
  // A claim keeps other lanes off its checks.
  const isUrgent = priority === "high" && !line.some((other) => isOverdue(other, priority));
  const moving = [isUrgent ? { ...member, isUrgent, claim: member.claim ?? state.sequence } : member];
  const passed: Member[] = [];
  let inTrial: Set<number> | undefined;
  for (let at = index - 1; at >= 0; at--) {
    const other = line[at] as Member;
    if (!outranks(priority, other.submission.priority) || isOverdue(other, priority)) break;
    inTrial ??= spared(state, priority);
    if (inTrial.has(other.submission.id) || moving.some(({ submission }) => buildsOn(submission, other.submission)))
      moving.push(other);
    else passed.push({ ...other, passedBy: { ...other.passedBy, [priority]: passings(other, priority) + 1 } });
  }
  for (const [back, each] of [...passed, ...moving].entries()) line[index - back] = each;
}

function join(state: QueueState, line: Member[], member: Member): void {
  moveAhead(state, line, line.push(member) - 1);
}

/** What builds on it must stay behind it, so that joins anew too. */
function moveBack(state: QueueState, line: Member[], index: number): void {
  const [member, ...behind] = line.splice(index) as [Member, ...Member[]];
  const leaving: Member[] = [{ ...member, isUrgent: undefined, claim: undefined }];
  for (const other of behind)
    (leaving.some(({ submission }) => buildsOn(other.submission, submission)) ? leaving : line).push(other);
  for (const each of leaving) join(state, line, each);
}

/** Places only ever rise along the line, so most members keep theirs. */
function numbered(line: readonly Member[]): Map<number, Member> {
  const members = new Map<number, Member>();
  let last = 0;
  for (const member of line) {
    last = Math.max(member.place, last + 1);
    members.set(member.submission.id, member.place === last ? member : { ...member, place: last });
  }
  return members;
}

/** The line of these members, oldest first, given the line before. One that waits for the forge joins once it is back. */
export function inOrder(state: QueueState, open: ReadonlyMap<number, Member>): Map<number, Member> {
  const isPlaced = (member: Member | undefined): member is Member => member?.submission.awaiting === null;
  const line: Member[] = [];
  const changed = new Map<number, Priority>();
  for (const [id, before] of state.members) {
    const member = open.get(id);
    if (!isPlaced(before) || !isPlaced(member)) continue;
    line.push(member);
    if (member.submission.priority !== before.submission.priority) changed.set(id, before.submission.priority);
  }
  for (const [id, former] of changed) {
    const index = line.findIndex(({ submission }) => submission.id === id);
    (outranks(former, (line[index] as Member).submission.priority) ? moveBack : moveAhead)(state, line, index);
  }
  const away: Member[] = [];
  for (const [id, member] of open) {
    if (member.submission.awaiting !== null) away.push(member);
    else if (!isPlaced(state.members.get(id))) join(state, line, member);
  }
  return numbered(line.concat(away));
}
