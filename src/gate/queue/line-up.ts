// Which candidates a lane has. It forms none: it names the next ones that are missing.
import type { Move } from "../../store/queue/submissions.ts";
import type { Candidate } from "../candidates/candidate.ts";
import { replaced } from "../submissions/failure.ts";
import { FOR_THOSE_AHEAD } from "../submissions/waiting.ts";
import { isUnapproved } from "./approval.ts";
import { isInLine } from "./lanes.ts";
import { batchLimit, type Shape } from "./schedule.ts";
import {
  type Attempt,
  awaitsRegeneration,
  type Lane,
  type Line,
  type Member,
  type QueueState,
  type Tip,
  UNPROVED,
} from "./state.ts";
import { redChecks } from "./verdicts.ts";

export interface Missing {
  readonly onto: Candidate | undefined;
  readonly members: readonly Member[];
}

function formedOn(tip: Tip, onto: Candidate | undefined, { submission, parents }: Member) {
  const formed = (onto ? tip.behind : tip.alone).get(submission.id);
  return formed && formed.onto === onto && formed.parents === parents ? formed.result : undefined;
}

function lineUp(state: QueueState, tip: Tip, lane: Lane): Line | Missing[] {
  const shape: Shape = lane.isSifting ? "suspects" : !lane.checks && redChecks(tip).length > 0 ? "alone" : "prefixes";
  const limit = shape === "prefixes" && !lane.isFixed ? batchLimit(state.slots, state.risk) : Number.POSITIVE_INFINITY;
  const isSolo = (member: Member): boolean => state.isOneByOne || member.isSolo === true;
  // An adopted policy must not judge anyone else's work.
  const goesFirst = (member: Member): boolean => member.submission.adoptPolicy || isSolo(member);
  // Urgent work does not risk the failure of other work.
  const startsBatch = (member: Member, after: number): boolean =>
    goesFirst(member) || (!member.isUrgent && state.members.get(after)?.isUrgent === true);
  const [candidates, missing]: [Candidate[], Missing[]] = [[], []];
  const obstacles = new Map<number, Move>();
  const members = lane.members.values();

  /** The member, and as many of the next as would follow it if none met an obstacle. */
  function batchFrom(first: Member): Member[] {
    const batch = [first];
    if (shape !== "prefixes" || isSolo(first)) return batch;
    for (const next of members) {
      if (candidates.length + batch.length >= limit) break;
      if (!isInLine(next)) continue;
      if (startsBatch(next, (batch.at(-1) as Member).submission.id)) break;
      batch.push(next);
    }
    return batch;
  }

  for (const member of members) {
    if (!isInLine(member)) continue;
    const { id, lineage } = member.submission;
    if (lineage.replacedBy) {
      obstacles.set(id, { state: "withdrawn", failure: replaced(lineage.replacedBy) });
      continue;
    }
    const onto = shape === "prefixes" ? candidates.at(-1) : undefined;
    if (onto && startsBatch(member, onto.submission.id)) break;
    const result = formedOn(tip, onto, member);
    if (!result) {
      missing.push({ onto, members: batchFrom(member) });
      if (shape === "suspects") continue;
      break;
    }
    if (result.kind === "obstacle") {
      const alone = onto && !awaitsRegeneration(result) ? formedOn(tip, undefined, member) : result;
      if (!alone) return [{ onto: undefined, members: [member] }];
      // One that is only in the way of work ahead of it waits to see whether that lands.
      const ends = alone.kind === "obstacle" && alone.move.state !== "queued";
      obstacles.set(id, ends ? alone.move : { state: "queued", waiting: result.waiting ?? FOR_THOSE_AHEAD });
      continue;
    }
    if (onto && !result.oldPolicy) break;
    const mayNotLand = isUnapproved(state, result);
    if (onto && mayNotLand) {
      obstacles.set(id, { state: "queued", waiting: FOR_THOSE_AHEAD });
      continue;
    }
    candidates.push(result);
    if (shape === "prefixes" && (result.newPolicy || mayNotLand || isSolo(member) || candidates.length >= limit)) break;
  }
  return missing.length > 0 ? missing : { lane, target: tip.target, shape, candidates, obstacles };
}

/** Another lane's landing is no reason to merge again, or each landing would cost a merge for every submission. */
function stillServes({ attempts }: QueueState, line: Line, lane: Lane): boolean {
  const [before, now] = [line.lane.members, lane.members];
  const isSame = (member: Member, index: number): boolean =>
    member.submission.id === before[index]?.submission.id &&
    member.parents === before[index].parents &&
    !member.submission.lineage.replacedBy;
  if (!lane.checks || lane.key === UNPROVED) return false;
  if (line.obstacles.size > 0 || line.lane.isSifting !== lane.isSifting) return false;
  if (before.length !== now.length || !now.every(isSame)) return false;
  const isRunning = ({ submission: { id } }: Member): boolean => attempts.has(id) && !attempts.get(id)?.judgement;
  return !line.isOutdated || now.some(isRunning);
}

/** Each lane's line, or what must be formed first. */
export function linesOf(state: QueueState, tip: Tip, lanes: readonly Lane[]): { lines: Line[]; missing: Missing[] } {
  const byFront = new Map(state.lines.map((line) => [line.lane.members[0]?.submission.id, line]));
  const [lines, missing]: [Line[], Missing[]] = [[], []];
  for (const lane of lanes) {
    const old = byFront.get(lane.members[0]?.submission.id);
    const isKept = old && old.target !== tip.target && stillServes(state, old, lane);
    const line = isKept ? { ...old, lane } : lineUp(state, tip, lane);
    if (Array.isArray(line)) missing.push(...line);
    else lines.push(line);
  }
  return { lines, missing };
}

/**
 * The members whose attempt stands. Its candidate has no submission that it lacked in the earlier lines, and has the
 * same tree. If other lanes have landed since, it has lost only submissions that have landed too.
 */
export function standingAttempts({ lines: earlier, attempts }: QueueState, lines: readonly Line[]): Set<number> {
  const parentOf = new Map<number, number | undefined>();
  for (const { candidates } of earlier)
    for (const { submission, parent } of candidates) parentOf.set(submission.id, parent?.submission.id);
  const standing = new Set<number>();
  for (const { lane, candidates } of lines) {
    const stands = (
      { only, size, judgement, isBehind, candidate }: Attempt,
      { tree, parent }: Candidate,
      at: number,
    ) => {
      if (only && !lane.isSifting && !(lane.checks && judgement?.outcome.kind === "failed")) return false;
      return isBehind ? lane.checks !== undefined && size === (parent ? at + 1 : 1) : candidate.tree === tree;
    };
    for (const [index, candidate] of candidates.entries()) {
      const [{ id }, ahead] = [candidate.submission, candidate.parent?.submission.id];
      if (ahead !== undefined && parentOf.get(id) !== ahead) break;
      const attempt = attempts.get(id);
      if (attempt && parentOf.has(id) && stands(attempt, candidate, index)) standing.add(id);
    }
  }
  return standing;
}
