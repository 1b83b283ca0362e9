import { submittedHeads } from "../../git/history/work.ts";
import { ignore } from "../../host/debug.ts";
import { DAY } from "../../host/values/duration.ts";
import type { Run } from "../../store/queue/trials.ts";
import { builtInPlan } from "../built-ins.ts";
import { missingCaches } from "../caches/plan.ts";
import { cacheWarnings } from "../caches/warnings.ts";
import { type Check, TOOLCHAIN } from "../policy/types.ts";
import { runTrial } from "../trial.ts";
import type { TrialRequest, TrialResult } from "../trial-types.ts";
import { distrustsCaches, flakyAmong, historyOf, recordTrial, standingPass } from "./history.ts";
import { verdictKeys } from "./key.ts";

export const KEEP_VERDICTS_MS = 14 * DAY;

export interface ReusedRun extends Omit<Run, "verdict"> {
  readonly verdict: "reused";
}

export interface Trial extends Omit<TrialResult, "runs"> {
  readonly runs: readonly (Run | ReusedRun)[];
  /** The checks whose key has both passed and failed. */
  readonly flaky: readonly string[];
}

/** What a trial may take from earlier ones. */
export interface Reuse {
  /** How old a pass may be. */
  readonly maxAgeMs: number;
  readonly caches: boolean;
}

async function runDue(request: TrialRequest, reuse: Reuse): Promise<Trial> {
  const { binding, executor, policy, target, commit, base, tree, until } = request;
  if (until === TOOLCHAIN) return { ...(await runTrial(request)), flaky: [] };
  const began = performance.now();
  const heads = submittedHeads(binding.git, commit, base);
  heads.catch(ignore("awaited later"));
  const keyed = await verdictKeys(request);
  const occasion = { ...request, heads };
  const checks = keyed.slice(0, policy.checks.findIndex(({ name }) => name === until) + 1 || policy.checks.length);
  const histories = await Promise.all(checks.map((each) => historyOf(occasion, each)));
  const passes = histories.map((history, index) =>
    checks[index]?.check.mustRun ? undefined : standingPass(history, reuse.maxAgeMs),
  );
  const fresh = !reuse.caches || histories.some(distrustsCaches);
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
  const narrowed = { ...policy, checks: needed.map(({ check }) => check), caches: fresh ? [] : policy.caches };
  const result = needed.length > 0 ? await runTrial({ ...request, keepCaches, policy: narrowed }) : undefined;
  const { outcome } = result ?? { outcome: { kind: "passed" } as const };
  const failedAt = checks.findIndex(({ check }) => outcome.kind === "failed" && check.name === outcome.check);
  if (checks.some((keyed, index) => index < failedAt && !needed.includes(keyed))) {
    // The failure may only be the want of what a reused check would have left behind.
    return runDue(request, { ...reuse, maxAgeMs: 0 });
  }
  if (result) await recordTrial(occasion, checks, result, fresh);
  const reused = checks.flatMap((keyed, index): ReusedRun[] =>
    needed.includes(keyed)
      ? []
      : [{ step: keyed.check.name, verdict: "reused", durationMs: 0, log: passes[index]?.log ?? null }],
  );
  const latest = passes.toSorted((a, b) => (a?.sequence ?? 0) - (b?.sequence ?? 0)).at(-1);
  const ofSteps = (result ?? latest)?.warnings ?? [];
  // A trial that was refused or lost may have met the very fault that reading the keys again would.
  const ofCaches = outcome.kind === "passed" || outcome.kind === "failed" ? await cacheWarnings(request) : [];
  return {
    ...result,
    outcome,
    caches: result?.caches ?? [],
    warnings: [...checks.flatMap(({ warnings }) => warnings), ...ofCaches, ...ofSteps],
    runs: [...reused, ...(result?.runs ?? [])],
    timings: { keys: keying, ...result?.timings },
    flaky: await flakyAmong(occasion, checks),
  };
}

/** Runs the checks that have no standing pass, and records their verdicts. */
export async function runOrReuse(request: TrialRequest, reuse: Reuse): Promise<Trial> {
  if (!request.policy.hasBuiltIns) return runDue(request, reuse);
  const plan = await builtInPlan(request);
  const trial = await runDue({ ...request, policy: plan.policy }, reuse);
  plan.finish(trial.outcome.kind === "passed" && request.until === undefined);
  return trial;
}
