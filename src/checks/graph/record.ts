// Keeping the verdict of a step of a graph, with what it rests on.
import { type Basis, recordVerdict, type VerdictRecord } from "../../store/queue/verdicts.ts";
import { trackedReads } from "../reads/tracked.ts";
import type { Reads } from "../trace/trace.ts";
import { verdictFields } from "../verdicts/history.ts";
import type { GraphPlan, Planned } from "./plan.ts";
import type { Done } from "./step.ts";

/** Why a traced run depends on the whole tree. */
export const whyWhole = (reads: Reads | undefined): string | undefined =>
  reads?.unaccounted ?? (reads?.git ? "it reads git's metadata" : undefined);

/** `written`: a kept output holds its own version of these paths, which must not hide a later change to a tracked one. */
export function basisOfReads(
  { index, occasion }: GraphPlan,
  reads: Reads | undefined,
  written: readonly string[],
): Basis {
  const why = whyWhole(reads);
  if (why) return { whole: { tree: occasion.tree, why } };
  const paths = [...written.map((path) => [path, "below"] as const), ...(reads?.paths ?? [])];
  return paths.length > 0 ? { reads: trackedReads(index, paths) } : {};
}

export async function record(
  plan: GraphPlan,
  { name, key, history }: Planned,
  fields: Pick<VerdictRecord, "verdict" | "log" | "fresh" | "basis"> & Partial<VerdictRecord>,
): Promise<void> {
  const { sequence: _, ...given } = fields;
  const shared = await verdictFields(plan.occasion);
  history.push(recordVerdict(plan.occasion.binding.host, { ...shared, warnings: [], ...given, key, step: name }));
}

/** Every try, so that a check which passed on the second shows as flaky. `isSound`: a pass may be kept. */
export async function recordRuns(
  plan: GraphPlan,
  planned: Planned,
  { runs }: Pick<Done, "runs">,
  { basis, fresh, isSound }: { basis: Basis; fresh: boolean; isSound: boolean },
): Promise<void> {
  for (const { verdict, log } of runs)
    if (verdict === "failed" || (verdict === "passed" && isSound))
      await record(plan, planned, { verdict, log, fresh, basis });
}
