// One step of a graph to its verdict. Each try starts on a new layer.
import { appendFileSync } from "node:fs";
import { readText } from "../../host/files/files.ts";
import type { Environment } from "../../host/host.ts";
import type { Run } from "../../store/queue/trials.ts";
import type { RunStep } from "../executors/executor.ts";
import type { Layer } from "../layers/layer.ts";
import type { View } from "../layers/view.ts";
import { killedAgain, killOf } from "../output/step-outcome.ts";
import { watchFiles } from "../rewrites/watch.ts";
import { NOT_READY } from "../services/with-services.ts";
import { type NamedStep, type Rewrite, runStep, type Trial } from "../steps.ts";
import { openTrace, type Reads } from "../trace/trace.ts";
import type { Outcome } from "../trial-types.ts";
import type { Bench, Ground } from "./ground.ts";
import { filesForTracer } from "./traced-files.ts";

export interface Job {
  readonly step: NamedStep;
  readonly layers: readonly Layer[];
  readonly env: Environment;
  readonly isTraced: boolean;
  readonly isCaptured: boolean;
}

export interface Done {
  readonly outcome: Outcome;
  readonly runs: readonly Run[];
  readonly rewrites: readonly Rewrite[];
  readonly view: View;
  /** Of a job that is traced. */
  readonly reads: Reads | undefined;
  /** Still open. */
  readonly bench: Bench;
}

const TOO_SLOW: Reads = { paths: new Map(), git: true, unaccounted: "it ran out of time under the tracer" };

/** How test runners report their own time limits. Not the bare word, which names options and passing tests too. */
const OWN_LIMIT =
  /\btimed out\b|exceeded timeout|timeout of \S+ ?\w* exceeded|timeout ?(error|expired|exception)|\btimeout \(?>|\*\*\*timeout|deadline exceeded|execution expired/i;

const hitOwnLimit = ({ outcome, runs }: Done): boolean =>
  outcome.kind === "failed" && !outcome.rewrote && runs.some(({ log }) => log && OWN_LIMIT.test(readText(log) ?? ""));

async function tryOnce(whole: Trial, ground: Ground, job: Job, tries: number): Promise<Done & { isLate: boolean }> {
  const trial: Trial = { ...whole, runs: [], rewrites: [] };
  const [view, bench] = [ground.viewOf(job.layers), await ground.open(job.layers, job.env, job.isCaptured)];
  const { stage } = bench;
  const trace = job.isTraced ? openTrace(await filesForTracer(view, stage)) : undefined;
  let isLate = false;
  const run: RunStep = async (step, options) => {
    const result = await bench.run(step, { ...options, trace: trace?.write });
    isLate = result.kind === "timed-out" || options.signal?.reason === NOT_READY;
    return result;
  };
  const watch = await watchFiles(trial.binding, stage, bench.run);
  const outcome = await runStep(trial, { stage, run, watch }, job.step, tries);
  return { outcome, runs: trial.runs, rewrites: trial.rewrites, view, reads: trace?.end(), bench, isLate };
}

export async function runJob(trial: Trial, ground: Ground, job: Job): Promise<Done> {
  const runs: Run[] = [];
  for (let [tries, kills, isTraced] = [1, 0, job.isTraced]; ; ) {
    const done = await tryOnce(trial, ground, { ...job, isTraced }, tries);
    const [{ outcome }, kill] = [done, killOf(done.outcome)];
    // A time limit is for the check, not for the tracer.
    if (isTraced && (done.isLate || hitOwnLimit(done))) {
      isTraced = false;
      for (const run of done.runs) {
        if (run.log) appendFileSync(run.log, "\n[slipway: out of time under the tracer, so it runs again without]\n");
        runs.push({ ...run, verdict: "lost" });
      }
    } else {
      runs.push(...done.runs);
      const mayRetry = outcome.kind === "failed" && !outcome.rewrote && tries++ <= job.step.retries;
      const reads = job.isTraced && !isTraced ? TOO_SLOW : done.reads;
      if (kill && kills++ > 0) return { ...done, runs, outcome: killedAgain(kill) };
      if (!kill && !mayRetry) return { ...done, runs, reads };
    }
    await done.bench.close();
  }
}
