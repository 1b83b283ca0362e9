// The steps of a policy, one after another, in a place that is ready.
import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { UnusableTree } from "../git/checkout/unusable-tree.ts";
import type { FileChange } from "../git/objects/snapshots.ts";
import { EXIT, explain, SlipwayError } from "../host/errors.ts";
import { clip, printable } from "../host/values/text.ts";
import type { Run } from "../store/queue/trials.ts";
import { type Slot, standInForToolchain } from "./caches/restore.ts";
import type { RunStep, Stage } from "./executors/executor.ts";
import { openRunLog, type RunLog } from "./output/run-log.ts";
import { maskingOutput, maskText } from "./output/secrets.ts";
import { commandOf, type Ended, outcomeOf } from "./output/step-outcome.ts";
import { CHECKOUT, type Check, type Performed, type PolicyStep, TOOLCHAIN } from "./policy/types.ts";
import { countOf, diffForCard, keepRewrite, namesOf, partByWrites } from "./rewrites/rewrite.ts";
import { type Changes, type Watch, watchFiles } from "./rewrites/watch.ts";
import { runWithServices, type ServiceFailure } from "./services/with-services.ts";
import { type Outcome, SUMMARY_BYTES, type TrialRequest } from "./trial-types.ts";

export type NamedStep = PolicyStep & Pick<Check, "name" | "retries" | "perform">;

/** What one run changed outside its step's `writes`. */
export interface Rewrite {
  readonly step: string;
  /** The run's log, which tells it from the step's other runs. */
  readonly log: string;
  readonly files: readonly FileChange[];
  /** The start of the diff. */
  readonly diff: string;
}

/** How rewrites are treated. By default they are only noted. */
export interface Manner {
  /** The files of a rewrite that fail its step, or an outcome when that cannot be told. */
  readonly objections?: (rewrite: Rewrite) => Promise<readonly FileChange[] | Outcome>;
  /** Every step runs, whatever the caches hold and however the earlier ones ended. */
  readonly isSurvey?: boolean;
  /** The paths whose rewrites are undone after each run. */
  readonly undoes?: ReadonlySet<string>;
}

export interface Trial extends TrialRequest {
  executor: TrialRequest["executor"];
  readonly manner: Manner;
  readonly nextLog: (step: string) => string;
  readonly runs: Run[];
  readonly rewrites: Rewrite[];
  readonly slots: Slot[];
  readonly timings: Record<string, number>;
}

interface Ready {
  readonly stage: Stage;
  readonly run: RunStep;
  readonly watch: Watch;
}

export function stepsOf({ policy, only }: TrialRequest): NamedStep[] {
  const toolchain = policy.toolchain ? [{ ...policy.toolchain, name: TOOLCHAIN, retries: 0 }] : [];
  const last = policy.checks.findLastIndex(({ name }) => only?.includes(name) ?? true);
  return [...toolchain, ...policy.checks.slice(0, last + 1)];
}

export function logNames(folder: string): Trial["nextLog"] {
  let count = 0;
  return (step) => join(folder, `${++count}-${step.replace(/[^\w-]+/g, "_").slice(-100)}.log`);
}

export async function timed<T>({ timings }: Trial, activity: string, body: () => Promise<T>): Promise<T> {
  const began = performance.now();
  try {
    return await body();
  } finally {
    timings[activity] = Math.round(performance.now() - began);
  }
}

export function outcomeOfError(error: unknown): Outcome {
  if (error instanceof UnusableTree) {
    const summary = clip(printable(`The tree cannot be checked out.\n${error.message}`), SUMMARY_BYTES);
    return { kind: "failed", check: CHECKOUT, summary };
  }
  const refused = error instanceof SlipwayError && error.exit === EXIT.refused;
  return { kind: refused ? "refused" : "lost", error: explain(error) };
}

async function perform(
  trial: Trial,
  { stage, run }: Ready,
  step: NamedStep,
  path: string,
  log: RunLog,
): Promise<Performed | ServiceFailure> {
  const output = maskingOutput(trial.executor.secrets, log.write);
  try {
    trial.onStep?.(step.name, path);
    const options = { output: output.write, signal: trial.signal };
    if (step.services) return await runWithServices(trial.executor, run, step, options);
    return await (step.perform?.({ executor: trial.executor, stage, options }) ?? run(step, options));
  } finally {
    output.end();
    log.close();
  }
}

async function weighRewrite(trial: Trial, watch: Watch, ended: Ended, changes: Changes, outcome: Outcome) {
  const { objections, undoes } = trial.manner;
  const { step, log, secrets } = ended;
  const { patch, note } = objections ? await keepRewrite(watch, changes, log, secrets) : {};
  const diff = objections ? await diffForCard(watch, changes, secrets) : "";
  const rewrite = { step: step.name, log, files: changes.files, diff };
  trial.rewrites.push(rewrite);
  const undone = changes.files.filter(({ path }) => undoes?.has(path));
  await watch.undo({ ...changes, files: undone });
  if (undone[0]) appendFileSync(log, maskText(secrets, `\n[slipway: undid its changes to ${namesOf(undone)}]\n`));
  const files = (await objections?.(rewrite)) ?? [];
  if ("kind" in files) return { outcome: files };
  if (files.length === 0) return { outcome, patch };
  const summary = [
    maskText(
      secrets,
      `${commandOf(ended)} changed ${countOf(files)}, so the work cannot land as it is. ${note ?? ""}`,
    ).trim(),
    ...(trial.policy.hasBuiltIns
      ? ["A built-in step has no `writes`: let git ignore what such a step generates."]
      : []),
    ...(outcome.kind === "failed" ? [clip(outcome.summary, SUMMARY_BYTES / 2)] : []),
    files.length < changes.files.length ? await diffForCard(watch, { ...changes, files }, secrets) : diff,
  ].join("\n");
  const failure: Outcome = {
    kind: "failed",
    check: step.name,
    summary: clip(summary.trim(), SUMMARY_BYTES),
    rewrote: true,
  };
  return { outcome: failure, patch };
}

export async function runStep(trial: Trial, ready: Ready, step: NamedStep, tries: number): Promise<Outcome> {
  if (trial.signal.aborted) return { kind: "cancelled" };
  const { stage, watch } = ready;
  const ended = { step, stage, tries, log: trial.nextLog(step.name), secrets: trial.executor.secrets };
  const log = openRunLog(ended.log);
  const began = performance.now();
  let result: { outcome: Outcome; patch?: string } | undefined;
  let durationMs: number | undefined;
  try {
    const outcome = outcomeOf(ended, await perform(trial, ready, step, ended.log, log));
    durationMs = performance.now() - began;
    if (outcome.kind !== "passed" && outcome.kind !== "failed") {
      result = { outcome };
      return outcome;
    }
    const { declared, undeclared } = await partByWrites(watch, await watch.look(), step.writes);
    const weighed = undeclared.files[0] ? await weighRewrite(trial, watch, ended, undeclared, outcome) : { outcome };
    // The next try must not pass on what this one mended.
    if (outcome.kind === "failed" && tries <= step.retries) await watch.undo(declared);
    result = weighed;
    return result.outcome;
  } finally {
    const kind = result?.outcome.kind ?? "lost";
    trial.runs.push({
      step: step.name,
      verdict: kind === "refused" ? "lost" : kind,
      durationMs: Math.round(durationMs ?? performance.now() - began),
      log: ended.log,
      ...(result?.patch && { patch: result.patch }),
      ...(trial.rewrites.length > 0 && { followsRewrite: true }),
    });
    trial.onStepEnd?.(step.name, ended.log);
  }
}

export async function runSteps(
  trial: Trial,
  stage: Stage,
  run: RunStep,
  steps: readonly NamedStep[],
): Promise<Outcome> {
  const { isSurvey } = trial.manner;
  const ready = { stage, run, watch: await watchFiles(trial.binding, stage, run) };
  const skipsToolchain = !isSurvey && trial.policy.toolchain?.skipOnCacheHit && standInForToolchain(trial.slots);
  for (const step of steps) {
    if (step.name === TOOLCHAIN && skipsToolchain) {
      trial.runs.push({ step: step.name, verdict: "skipped", durationMs: 0, log: null });
      continue;
    }
    let outcome = await runStep(trial, ready, step, 1);
    for (let tries = 2; tries <= step.retries + 1 && outcome.kind === "failed" && !outcome.rewrote; tries++) {
      outcome = await runStep(trial, ready, step, tries);
    }
    if (outcome.kind !== "passed" && !(isSurvey && outcome.kind === "failed")) return outcome;
  }
  return { kind: "passed" };
}
