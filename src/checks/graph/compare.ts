// For a traced check whose makers have run again: whether they made what an earlier pass read.
import type { VerdictRecord } from "../../store/queue/verdicts.ts";
import type { View } from "../layers/view.ts";
import { madeDifference } from "../reads/made.ts";
import { standingPass } from "../verdicts/history.ts";
import { keptReads } from "./kept.ts";
import { type GraphPlan, isUsable, type PlannedCheck } from "./plan.ts";

/** How many earlier verdicts are held against the files that were made this time. */
const COMPARED = 4;

/** A pass that read the same, or else the first file that differs. Neither, when no verdict can tell. */
export async function compareMade(
  plan: GraphPlan,
  check: PlannedCheck,
  view: View,
): Promise<{ pass?: VerdictRecord; difference?: string }> {
  let difference: string | undefined;
  for (const record of check.history.slice(-COMPARED).reverse()) {
    const reads = keptReads(plan.occasion, record.basis);
    const path = reads && (await madeDifference(view, reads));
    difference ??= path;
    if (path) continue;
    // A failure that cannot be told from this run ends the passes before it.
    const pass = reads && standingPass([record], check.maxAgeMs);
    return pass && isUsable(plan, check, pass) ? { pass } : {};
  }
  return { difference };
}
