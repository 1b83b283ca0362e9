// Rule 5 of lanes.ts: finding the culprits of a failed batch without running the checks that it passed.
import { sharesAny } from "./lanes.ts";
import { type Line, MAIN, type Member, type QueueState } from "./state.ts";
import { dropAttempts, idsIn, type Step, updateMembers } from "./step.ts";
import { failuresOf } from "./verdicts.ts";

/** The shortest batch that failed, unless a shorter one has passed or is being tried. */
function failedBatch({ attempts, members }: QueueState, line: Line): { batch: Member[]; failed: string[] } | undefined {
  const ids = idsIn(line);
  const index = ids.findIndex((id) => attempts.has(id));
  const failed = failuresOf(attempts.get(ids[index] ?? 0)).map(({ check }) => check);
  if (index < 1 || failed.length === 0) return undefined;
  return { batch: ids.slice(0, index + 1).flatMap((id) => members.get(id) ?? []), failed };
}

/** One that keeps its place behind another may need that one's work. */
function ableToRunAlone(batch: readonly Member[]): Member[] {
  const ahead = new Set<string>();
  return batch.filter(({ touch: { ties = [], follows = [] } = {} }) => {
    const isTied = sharesAny([...ties, ...follows], ahead);
    for (const tie of ties) ahead.add(tie);
    return !isTied;
  });
}

/** Takes as many of the failed checks as cost no more runs than one trial of the batch, or one round of the slots. */
export function beginSifting(step: Step, line: Line): boolean {
  const { key, checks, isSifting } = line.lane;
  const found = key === MAIN && checks && !isSifting && failedBatch(step.state, line);
  if (!found || !checks || checks.size === 1) return false;
  const able = ableToRunAlone(found.batch);
  const [suspected, chosen] = [new Map<number, string[]>(), [] as string[]];
  let runs = Math.max(checks.size, step.state.slots);
  for (const check of found.failed) {
    const suspects = able.filter(({ touch, siftedOn }) => touch?.checks.includes(check) && !siftedOn?.includes(check));
    if (suspects.length === 0 || suspects.length > runs) continue;
    runs -= suspects.length;
    chosen.push(check);
    for (const { submission } of suspects)
      suspected.set(submission.id, [...(suspected.get(submission.id) ?? []), check]);
  }
  if (chosen.length === 0) return false;
  const inLine = new Set(idsIn(line));
  dropAttempts(step, (_, id) => inLine.has(id));
  updateMembers(
    step,
    found.batch.map(({ submission }) => submission.id),
    ({ submission, siftedOn = [] }) => ({
      siftedOn: [...siftedOn, ...chosen],
      suspectOf: suspected.get(submission.id),
    }),
  );
  return true;
}

/** Those that failed have stepped aside. Once the others have their outcomes, they are a batch again. */
export function endSifting(step: Step, line: Line): boolean {
  if (!line.lane.isSifting || !idsIn(line).every((id) => step.state.attempts.get(id)?.judgement)) return false;
  const ids = line.lane.members.map(({ submission }) => submission.id);
  const cleared = new Set(ids);
  dropAttempts(step, (_, id) => cleared.has(id));
  updateMembers(step, ids, () => ({ suspectOf: undefined }));
  return true;
}
