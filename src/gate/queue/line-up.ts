// Which candidates a queue has. It forms none: it names the next ones that are missing.
import type { Move } from "../../store/queue/submissions.ts";
import type { Candidate } from "../candidates/candidate.ts";
import { replaced } from "../submissions/failure.ts";
import { FOR_THOSE_AHEAD } from "../submissions/waiting.ts";
import { batchLimit, type Shape } from "./schedule.ts";
import type { Line, Member, QueueState, Tip } from "./state.ts";
import { redChecks } from "./verdicts.ts";

export interface Missing {
  readonly onto: Candidate | undefined;
  readonly members: readonly Member[];
}

const isInLine = ({ isBlamed, submission }: Member): boolean => !isBlamed && submission.awaiting === null;

function formedOn(tip: Tip, onto: Candidate | undefined, { submission, parents }: Member) {
  const formed = (onto ? tip.behind : tip.alone).get(submission.id);
  return formed && formed.onto === onto && formed.parents === parents ? formed.result : undefined;
}

export function lineUp(state: QueueState, tip: Tip): Line | Missing {
  const shape: Shape = redChecks(tip).length > 0 ? "alone" : "prefixes";
  const limit = shape === "alone" ? Number.POSITIVE_INFINITY : batchLimit(state.slots, state.risk);
  const isSolo = (member: Member): boolean => state.isOneByOne || member.isSolo === true;
  // An adopted policy must not judge anyone else's work.
  const goesFirst = (member: Member): boolean => member.submission.adoptPolicy || isSolo(member);
  const candidates: Candidate[] = [];
  const obstacles = new Map<number, Move>();
  const members = state.members.values();

  /** The member, and as many of the next as would follow it if none met an obstacle. */
  function batchFrom(first: Member): Member[] {
    const batch = [first];
    if (shape === "alone" || isSolo(first)) return batch;
    for (const next of members) {
      if (candidates.length + batch.length >= limit || (isInLine(next) && goesFirst(next))) break;
      if (isInLine(next)) batch.push(next);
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
    if (onto && goesFirst(member)) break;
    const result = formedOn(tip, onto, member);
    if (!result) return { onto, members: batchFrom(member) };
    if (result.kind === "obstacle") {
      const alone = onto ? formedOn(tip, undefined, member) : result;
      if (!alone) return { onto: undefined, members: [member] };
      // One that is only in the way of work ahead of it waits to see whether that lands.
      const ends = alone.kind === "obstacle" && alone.move.state !== "queued";
      obstacles.set(id, ends ? alone.move : { state: "queued", waiting: result.waiting ?? FOR_THOSE_AHEAD });
      continue;
    }
    if (onto && !result.oldPolicy) break;
    candidates.push(result);
    if (shape === "prefixes" && (result.newPolicy || isSolo(member) || candidates.length >= limit)) break;
  }
  return { shape, candidates, obstacles };
}

/** The candidates that have no submission which they lacked in the earlier line. Some at the front may have left. */
export function unchangedSince(earlier: Line, line: Line): Map<number, Candidate> {
  const parentOf = new Map(earlier.candidates.map(({ submission, parent }) => [submission.id, parent?.submission.id]));
  const unchanged = new Map<number, Candidate>();
  for (const candidate of line.candidates) {
    const [{ id }, ahead] = [candidate.submission, candidate.parent?.submission.id];
    const isSame = ahead === undefined || (unchanged.has(ahead) && parentOf.get(id) === ahead);
    if (parentOf.has(id) && isSame) unchanged.set(id, candidate);
  }
  return unchanged;
}
