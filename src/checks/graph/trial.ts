// The trial of a policy that is a graph.
import { explain } from "../../host/errors.ts";
import { cacheWarnings } from "../caches/warnings.ts";
import { judgeRewrites, type RunAttempt } from "../rewrites/referee.ts";
import { logNames, outcomeOfError, type Trial as Running, stepsOf } from "../steps.ts";
import type { TrialRequest } from "../trial-types.ts";
import type { Reuse } from "../verdicts/history.ts";
import { reusedRun } from "../verdicts/reasons.ts";
import type { Trial } from "../verdicts/reuse.ts";
import { isFlaky, planGraph, standingPasses } from "./plan.ts";
import { runGraph } from "./run.ts";

const NOTHING = { runs: [], caches: [], timings: {}, flaky: [] };

/** Runs the checks that have no standing pass, and records their verdicts. Never throws. */
export async function runGraphTrial(request: TrialRequest, reuse: Reuse): Promise<Trial> {
  try {
    for (const step of stepsOf({ ...request, only: undefined })) request.executor.admit(step);
  } catch (error) {
    return { ...NOTHING, outcome: { kind: "refused", error: explain(error) } };
  }
  const nextLog = logNames(request.logFolder);
  const warnings = new Set<string>();
  const attempt: RunAttempt = async (each, manner) => {
    const began = performance.now();
    const plan = await planGraph(each, reuse);
    if (each.tree === request.tree) for (const warning of plan.warnings) warnings.add(warning);
    const timings = { keys: Math.round(performance.now() - began) };
    // A cache that the target's own probe saved would wait for a landing that never comes.
    const keepCaches = each.keepCaches ?? (each.only === undefined || each.commit !== each.base);
    const trial: Running = { ...each, keepCaches, manner, nextLog, runs: [], rewrites: [], slots: [], timings };
    return runGraph(trial, plan);
  };
  try {
    const result = await judgeRewrites(attempt, request);
    const ofCaches = "error" in result.outcome ? [] : await cacheWarnings(request);
    return { flaky: [], ...result, warnings: [...warnings, ...ofCaches, ...(result.warnings ?? [])] };
  } catch (error) {
    return { ...NOTHING, outcome: outcomeOfError(error) };
  }
}

/** A passed trial in which nothing runs, when every check has a pass that stands. */
export async function proveGraph(request: TrialRequest, reuse: Reuse): Promise<Trial | undefined> {
  const began = performance.now();
  const plan = await planGraph(request, reuse);
  const passes = standingPasses(plan);
  if (!passes) return undefined;
  const flaky = plan.checks.filter((check) => isFlaky(plan, check, passes.get(check.name)?.basis.needs ?? ""));
  return {
    outcome: { kind: "passed" },
    runs: [...passes].map(([name, pass]) => reusedRun(name, pass)),
    caches: [],
    flaky: flaky.map(({ name }) => name),
    warnings: [...plan.warnings, ...(await cacheWarnings(request))],
    timings: { keys: Math.round(performance.now() - began) },
  };
}
