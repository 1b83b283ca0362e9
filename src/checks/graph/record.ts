// Keeping the verdict of a step of a graph, with what it rests on.
import { type Basis, recordVerdict, type VerdictRecord } from "../../store/queue/verdicts.ts";
import { trackedReads } from "../reads/tracked.ts";
import type { Reads } from "../trace/trace.ts";
import { verdictFields } from "../verdicts/history.ts";
import { type GraphPlan, type Planned, passesOf } from "./plan.ts";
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

/** Ends each pass that the tracked files leave standing, wherever else it would stand. */
export async function endPasses(
  plan: GraphPlan,
  planned: Planned,
  fields: Pick<VerdictRecord, "verdict" | "log" | "fresh">,
): Promise<void> {
  const bases = new Map(passesOf(planned).map(({ basis }) => [JSON.stringify(basis), basis]));
  for (const basis of bases.values()) await record(plan, planned, { ...fields, basis });
}

interface Manner extends Pick<VerdictRecord, "basis" | "fresh"> {
  /** A pass may be kept. */
  readonly isSound: boolean;
  /** No file is known to explain a failure. It may have read more than the passes did, so it must end them by name. */
  readonly contradicts: boolean;
}

/** Every try, so that a check which passed on the second shows as flaky. */
export async function recordRuns(plan: GraphPlan, planned: Planned, { runs }: Done, manner: Manner): Promise<void> {
  const { basis, fresh, isSound, contradicts } = manner;
  for (const { verdict, log } of runs) {
    if (verdict === "failed" && contradicts) await endPasses(plan, planned, { verdict, log, fresh });
    if (verdict === "failed" || (verdict === "passed" && isSound))
      await record(plan, planned, { verdict, log, fresh, basis });
  }
}
