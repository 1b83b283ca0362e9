// What earlier runs say about a check, and adding to that.
import { DAY } from "../../host/values/duration.ts";
import { recordVerdict, type VerdictRecord, verdictsFor } from "../../store/queue/verdicts.ts";
import { TOOLCHAIN } from "../policy/types.ts";
import type { TrialRequest, TrialResult } from "../trial-types.ts";
import type { Keyed } from "./key.ts";
import { readsBase, readsCommits } from "./reads-base.ts";

export const KEEP_VERDICTS_MS = 14 * DAY;

/** What a trial may take from earlier ones. */
export interface Reuse {
  /** How old a pass may be. */
  readonly maxAgeMs: number;
  readonly caches: boolean;
}

export interface Occasion extends TrialRequest {
  /** The submitted commits. A tree without a history needs them only after its run. */
  readonly heads: Promise<string>;
}

/** The earlier verdicts that speak of this very run, oldest first. */
export async function historyOf(
  occasion: Occasion,
  { check, key }: Pick<Keyed, "check" | "key">,
  stored = verdictsFor(occasion.binding.host, key),
): Promise<VerdictRecord[]> {
  const { binding, policy, tree, base } = occasion;
  let records = stored;
  if (records.length === 0) return records;
  const heads = await occasion.heads;
  if (records.some((each) => each.base !== base) && (await readsBase(binding.git, policy, check, tree))) {
    records = records.filter((each) => each.base === base);
  }
  if (records.some((each) => each.heads !== heads) && (await readsCommits(binding.git, policy, check, tree))) {
    records = records.filter((each) => each.heads === heads);
  }
  return records;
}

/** A pass stands until the same key fails. One from the future is as old as the clock was set back. */
export function standingPass(history: readonly VerdictRecord[], maxAgeMs: number): VerdictRecord | undefined {
  const last = history.at(-1);
  return last?.verdict === "passed" && Math.abs(Date.now() - last.at) < maxAgeMs ? last : undefined;
}

/** Once a check has failed without caches, a pass with them would prove nothing. */
export const distrustsCaches = (history: readonly VerdictRecord[]): boolean =>
  (history.findLast(({ fresh }) => fresh)?.verdict ?? "passed") !== "passed";

export async function flakyAmong(occasion: Occasion, checks: readonly Keyed[]): Promise<string[]> {
  const isMixed = (records: VerdictRecord[]): boolean =>
    records.some(({ verdict }) => verdict === "passed") && records.some(({ verdict }) => verdict === "failed");
  const flaky: string[] = [];
  for (const keyed of checks) {
    if (isMixed(verdictsFor(occasion.binding.host, keyed.key)) && isMixed(await historyOf(occasion, keyed))) {
      flaky.push(keyed.check.name);
    }
  }
  return flaky;
}

/** What all the verdicts of a trial have in common. */
export const verdictFields = async ({ binding, target, submissionId = null, base, heads }: Occasion) => ({
  ...{ rigId: binding.rig.id, target, submissionId, base },
  heads: await heads,
  at: Date.now(),
});

export async function recordTrial(
  occasion: Occasion,
  checks: readonly Keyed[],
  result: TrialResult,
  fresh: boolean,
): Promise<void> {
  const { binding } = occasion;
  const { outcome, runs, warnings = [] } = result;
  // A cache path can be refused after the checks have passed. Reusing those passes would skip the refusal.
  if (outcome.kind === "refused") return;
  const shared = { ...(await verdictFields(occasion)), fresh, warnings, basis: {} };
  for (const { step, verdict, log, followsRewrite } of runs) {
    // Such a pass may rest on files that will not land, and on what the step does on this tip.
    if (verdict === "passed" && followsRewrite) continue;
    const key = checks.find(({ check }) => check.name === step)?.key;
    if (key && (verdict === "passed" || verdict === "failed"))
      recordVerdict(binding.host, { ...shared, key, step, verdict, log });
  }
  if (outcome.kind !== "failed" || outcome.check !== TOOLCHAIN) return;
  for (const { key, check } of checks)
    recordVerdict(binding.host, { ...shared, key, step: check.name, verdict: "unreached", log: null });
}
