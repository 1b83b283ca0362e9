import { DAY } from "../../host/duration.ts";
import { recordVerdict, type VerdictRecord, verdictsFor } from "../../store/verdicts.ts";
import { builtInsOf } from "../built-ins.ts";
import { missingCaches } from "../caches/plan.ts";
import { type Check, TOOLCHAIN } from "../policy/types.ts";
import { runTrial } from "../trial.ts";
import type { Run, TrialRequest, TrialResult } from "../trial-types.ts";
import { verdictKeys } from "./key.ts";
import { readsBase } from "./reads-base.ts";

export const KEEP_VERDICTS_MS = 14 * DAY;

export interface ReusedRun extends Omit<Run, "verdict"> {
  readonly verdict: "reused";
}

export interface Trial extends Omit<TrialResult, "runs"> {
  readonly runs: readonly (Run | ReusedRun)[];
  /** The checks whose key has both passed and failed. */
  readonly flaky: readonly string[];
}

interface Keyed {
  readonly check: Check;
  readonly key: string;
}

/** The earlier verdicts that speak of this very run. */
async function history(request: TrialRequest, { check, key }: Keyed): Promise<VerdictRecord[]> {
  const { binding, policy, tree, base } = request;
  const all = verdictsFor(binding.host, key);
  const here = all.filter((record) => record.base === base);
  return here.length < all.length && (await readsBase(binding.git, policy, check, tree)) ? here : all;
}

/** A pass stands until the same key fails. */
async function standingPass(request: TrialRequest, keyed: Keyed, since: number): Promise<VerdictRecord | undefined> {
  if (keyed.check.mustRun) return undefined;
  const records = await history(request, keyed);
  const after = Math.max(since, ...records.map(({ failedAt }) => failedAt));
  return records.find(({ passedAt }) => passedAt > after);
}

function record({ binding, base }: TrialRequest, checks: readonly Keyed[], runs: readonly Run[]): void {
  for (const [index, { step, verdict, log }] of runs.entries()) {
    const key = checks.find(({ check }) => check.name === step)?.key;
    // Each gets a time of its own, so that a retry that passed comes after the failure.
    const at = Date.now() + index / 1000;
    if (key && verdict === "passed") recordVerdict(binding.host, { key, base, passedAt: at, failedAt: 0, log });
    if (key && verdict === "failed") recordVerdict(binding.host, { key, base, passedAt: 0, failedAt: at, log: null });
  }
}

async function flakyAmong(request: TrialRequest, checks: readonly Keyed[]): Promise<string[]> {
  const flaky: string[] = [];
  const isMixed = (records: VerdictRecord[]): boolean =>
    records.some(({ passedAt }) => passedAt > 0) && records.some(({ failedAt }) => failedAt > 0);
  for (const keyed of checks) {
    if (isMixed(verdictsFor(request.binding.host, keyed.key)) && isMixed(await history(request, keyed))) {
      flaky.push(keyed.check.name);
    }
  }
  return flaky;
}

async function runDue(request: TrialRequest, since: number): Promise<Trial> {
  const { binding, executor, policy, target, tree, until } = request;
  if (until === TOOLCHAIN) return { ...(await runTrial(request)), flaky: [] };
  const began = performance.now();
  const keys = await verdictKeys(request);
  const count = policy.checks.findIndex(({ name }) => name === until) + 1 || policy.checks.length;
  const checks = policy.checks.slice(0, count).map((check, index) => ({ check, key: keys[index] ?? "" }));
  const passes = await Promise.all(checks.map((keyed) => standingPass(request, keyed, since)));
  const keying = Math.round(performance.now() - began);

  // A check may build what a later one needs. Only one with `inputs` says that it stands apart, and not even
  // that beside a cache: the later check could pass on what the cache's tree built.
  const standsApart = ({ inputs }: Check): boolean => inputs !== undefined && policy.caches.length === 0;
  const lastToRun = passes.lastIndexOf(undefined);
  const due = checks.filter(({ check }, index) => !passes[index] || (index < lastToRun && !standsApart(check)));
  // A cache may hold any check's output, so only a trial of them all can build one.
  const isPartial = due.length > 0 && due.length < checks.length;
  const needed = isPartial && (await missingCaches(binding, executor, policy, target, tree)) ? checks : due;
  const keepCaches = needed.length === checks.length;
  const narrowed = { ...request, keepCaches, policy: { ...policy, checks: needed.map(({ check }) => check) } };
  const result = needed.length > 0 ? await runTrial(narrowed) : undefined;
  const { outcome } = result ?? { outcome: { kind: "passed" } as const };
  const failedAt = checks.findIndex(({ check }) => outcome.kind === "failed" && check.name === outcome.check);
  if (checks.some((keyed, index) => index < failedAt && !needed.includes(keyed))) {
    // The failure may only be the want of what a reused check would have left behind.
    return runDue(request, Number.POSITIVE_INFINITY);
  }
  // A cache path can be refused after the checks have passed. Reusing those passes would skip the refusal.
  if (outcome.kind !== "refused") record(request, checks, result?.runs ?? []);
  const reused = checks.flatMap((keyed, index): ReusedRun[] =>
    needed.includes(keyed)
      ? []
      : [{ step: keyed.check.name, verdict: "reused", durationMs: 0, log: passes[index]?.log ?? null }],
  );
  return {
    outcome,
    caches: result?.caches ?? [],
    warnings: result?.warnings,
    runs: [...reused, ...(result?.runs ?? [])],
    timings: { keys: keying, ...result?.timings },
    flaky: await flakyAmong(request, checks),
  };
}

/** Runs the checks that have no standing pass from after `since`, and records their verdicts. */
export async function runOrReuse(request: TrialRequest, since: number): Promise<Trial> {
  if (!request.policy.hasBuiltIns) return runDue(request, since);
  const plan = await (await builtInsOf(request.binding.host)).plan(request);
  const trial = await runDue({ ...request, policy: plan.policy }, since);
  plan.finish(trial.outcome.kind === "passed" && request.until === undefined);
  return trial;
}
