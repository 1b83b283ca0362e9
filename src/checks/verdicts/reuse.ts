import { submittedHeads } from "../../git/history/work.ts";
import { ignore } from "../../host/debug.ts";
import { builtInPlan } from "../built-ins.ts";
import { missingCaches } from "../caches/plan.ts";
import { cacheWarnings } from "../caches/warnings.ts";
import { isGraph } from "../policy/needs.ts";
import { type Check, TOOLCHAIN } from "../policy/types.ts";
import { outcomeOfError } from "../steps.ts";
import { runTrial } from "../trial.ts";
import type { TrialRequest, TrialResult } from "../trial-types.ts";
import { requireCheckout } from "./checkout.ts";
import { distrustsCaches, flakyAmong, historyOf, type Reuse, recordTrial, standingPass } from "./history.ts";
import { verdictKeys } from "./key.ts";
import { reusedRun, whyRun } from "./reasons.ts";

export type Trial = TrialResult & Required<Pick<TrialResult, "flaky">>;

/** For checks in a row. Without `mayRun`, gives nothing when one is due. */
async function runDue(request: TrialRequest, reuse: Reuse, mayRun: boolean): Promise<Trial | undefined> {
  const { binding, executor, policy, target, commit, base, tree, only } = request;
  if (only?.includes(TOOLCHAIN) && only.length === 1) return { ...(await runTrial(request)), flaky: [] };
  const began = performance.now();
  const heads = submittedHeads(binding.git, commit, base);
  heads.catch(ignore("awaited later"));
  const keyed = await verdictKeys(request);
  const occasion = { ...request, heads };
  const checks = keyed.slice(0, policy.checks.findLastIndex(({ name }) => only?.includes(name) ?? true) + 1);
  const histories = await Promise.all(checks.map((each) => historyOf(occasion, each)));
  const passes = histories.map((history, index) =>
    checks[index]?.check.mustRun ? undefined : standingPass(history, reuse.maxAgeMs),
  );
  if (!mayRun && passes.includes(undefined)) return undefined;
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
  const [reasonFor, reasons] = [whyRun(request, reuse), new Map<string, string>()];
  for (const [index, { check, key }] of checks.entries()) {
    const due = { name: check.name, key, check, history: histories[index] ?? [] };
    reasons.set(check.name, passes[index] ? "another check or a cache may need its files" : await reasonFor(due));
  }
  const result = needed.length > 0 ? await runTrial({ ...request, keepCaches, policy: narrowed }) : undefined;
  const { outcome } = result ?? { outcome: { kind: "passed" } as const };
  const failedAt = checks.findIndex(({ check }) => outcome.kind === "failed" && check.name === outcome.check);
  if (checks.some((keyed, index) => index < failedAt && !needed.includes(keyed))) {
    // The failure may only be the want of what a reused check would have left behind.
    return runDue(request, { ...reuse, maxAgeMs: 0 }, mayRun);
  }
  if (result) await recordTrial(occasion, checks, result, fresh);
  const reused = checks.flatMap((keyed, index) =>
    needed.includes(keyed) || !passes[index] ? [] : [reusedRun(keyed.check.name, passes[index])],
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
    runs: [...reused, ...(result?.runs ?? []).map((run) => ({ ...run, reason: reasons.get(run.step) }))],
    timings: { keys: keying, ...result?.timings },
    flaky: await flakyAmong(occasion, checks),
  };
}

/** Most landings need none of the graph's code. */
const graphs = () => import("../graph/trial.ts");

/** A pass says nothing of the paths that its check did not read, and those too must be fit for a checkout. */
async function withCheckout(request: TrialRequest, trial: Trial): Promise<Trial> {
  if (trial.outcome.kind !== "passed" || "checkout" in trial.timings) return trial;
  return { ...trial, outcome: await requireCheckout(request).then(() => trial.outcome, outcomeOfError) };
}

async function runPlanned(request: TrialRequest, reuse: Reuse): Promise<Trial> {
  const trial = isGraph(request.policy) ? (await graphs()).runGraphTrial(request, reuse) : runDue(request, reuse, true);
  return withCheckout(request, (await trial) as Trial);
}

/** Runs the checks that have no standing pass, and records their verdicts. */
export async function runOrReuse(request: TrialRequest, reuse: Reuse): Promise<Trial> {
  if (!request.policy.hasBuiltIns) return runPlanned(request, reuse);
  const plan = await builtInPlan(request);
  const trial = await runPlanned({ ...request, policy: plan.policy }, reuse);
  plan.finish(trial.outcome.kind === "passed" && request.only === undefined);
  return trial;
}

/** A passed trial in which nothing runs, when every check has a pass that stands. */
export async function reuseAll(request: TrialRequest, reuse: Reuse): Promise<Trial | undefined> {
  if (request.policy.hasBuiltIns) return undefined;
  const found = await (isGraph(request.policy)
    ? (await graphs()).proveGraph(request, reuse)
    : runDue(request, reuse, false));
  const trial = found && (await withCheckout(request, found));
  return trial?.outcome.kind === "passed" ? trial : undefined;
}
