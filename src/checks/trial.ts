import { ignore } from "../host/debug.ts";
import { explain } from "../host/errors.ts";
import { type Wanted, wantedCaches } from "./caches/plan.ts";
import { buildsOf, chooseCaches, heldIn, restoreCaches, slotFor, useOf } from "./caches/restore.ts";
import { saveCaches } from "./caches/save.ts";
import { readableCaches } from "./caches/shelf.ts";
import type { Stage } from "./executors/executor.ts";
import { executorFor } from "./executors/for-policy.ts";
import { killedAgain, killOf } from "./output/step-outcome.ts";
import { type Lease, leasePlace } from "./places/places.ts";
import { type Attempt, judgeRewrites } from "./rewrites/referee.ts";
import {
  logNames,
  type Manner,
  type NamedStep,
  outcomeOfError,
  runSteps,
  stepsOf,
  type Trial,
  timed,
} from "./steps.ts";
import type { Outcome, TrialRequest, TrialResult } from "./trial-types.ts";

async function restore(trial: Trial, lease: Lease, bare: Stage, wanted: Promise<Wanted[]>) {
  const { binding, slots, target, tree } = trial;
  slots.push(...(await wanted).map(slotFor));
  chooseCaches(binding, readableCaches(binding, target), slots, bare.folder);
  const stamps = await lease.stamp(await buildsOf(binding.git, heldIn(slots), tree));
  return { stamps, stage: await restoreCaches(binding, slots, bare) };
}

async function runInPlace(trial: Trial, lease: Lease, steps: readonly NamedStep[], wanted: Promise<Wanted[]>) {
  const bare: Stage = { ...lease.stage, target: trial.target, base: trial.base };
  const { stage, stamps } =
    trial.policy.caches.length > 0
      ? await timed(trial, "restore", () => restore(trial, lease, bare, wanted))
      : { stage: bare, stamps: [] };
  const run = await timed(trial, "executor", () => trial.executor.open(stage));
  const outcome = await runSteps(trial, stage, run, steps);
  const keeps = outcome.kind === "passed" && trial.only === undefined && trial.keepCaches !== false;
  if (keeps && trial.slots.some(({ hit }) => hit !== "exact")) {
    await timed(trial, "save", () => saveCaches({ ...trial, stage, run, stamps }));
  }
  return outcome;
}

async function conduct(trial: Trial): Promise<Outcome> {
  const { binding, commit, policy, tree } = trial;
  const steps = stepsOf(trial);
  try {
    trial.executor = await executorFor(trial.executor, policy);
    for (const step of steps) trial.executor.admit(step);
  } catch (error) {
    return { kind: "refused", error: explain(error) };
  }
  if (trial.signal.aborted) return { kind: "cancelled" };
  const { executor } = trial;
  // The keys are read while the place is filled. A failure is met where they are awaited.
  const wanted = wantedCaches(binding, executor, policy, tree);
  wanted.catch(ignore("awaited later"));
  const lease = await timed(trial, "checkout", () => leasePlace(binding, commit, executor.overlays));
  try {
    return await runInPlace(trial, lease, steps, wanted);
  } finally {
    for (const held of heldIn(trial.slots)) held.release();
    await timed(trial, "cleanup", executor.spendsPlaces ? lease.spend : lease.release);
  }
}

async function attemptOnce(request: TrialRequest, manner: Manner, nextLog: Trial["nextLog"]): Promise<Attempt> {
  const trial: Trial = { ...request, manner, nextLog, runs: [], rewrites: [], slots: [], timings: {} };
  const outcome = await conduct(trial).catch(outcomeOfError);
  const { runs, rewrites, slots, timings } = trial;
  return { outcome, runs, rewrites, caches: slots.map(useOf), timings };
}

/** A killed step may have left half-written files, so all steps run again in a fresh place. */
async function attempt(request: TrialRequest, manner: Manner, nextLog: Trial["nextLog"]): Promise<Attempt> {
  const first = await attemptOnce(request, manner, nextLog);
  if (!killOf(first.outcome)) return first;
  const second = await attemptOnce(request, manner, nextLog);
  const runs = [...first.runs.slice(-1), ...second.runs];
  const kill = killOf(second.outcome);
  return { ...second, runs, outcome: kill ? killedAgain(kill) : second.outcome };
}

/** Runs the toolchain step and then the checks in order, up to the first that fails. Never throws. */
export function runTrial(request: TrialRequest): Promise<TrialResult> {
  const nextLog = logNames(request.logFolder);
  return judgeRewrites((each, manner) => attempt(each, manner, nextLog), request).catch((error: unknown) => ({
    outcome: outcomeOfError(error),
    runs: [],
    caches: [],
    timings: {},
  }));
}
