import type { TrialResult } from "../../checks/trial-types.ts";
import { readText } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import type { Run } from "../../store/queue/trials.ts";
import { type TrialRecord, trialsOf } from "../../store/queue/trials.ts";
import { type SubmissionView, viewOf } from "./view.ts";

export interface RunView extends Pick<Run, "step" | "durationMs" | "log"> {
  readonly verdict: Run["verdict"] | "reused" | "running";
}

export interface TrialView
  extends Pick<TrialRecord, "id" | "purpose" | "size" | "tree" | "base" | "executor" | "confinement" | "outcome"> {
  readonly startedAt: string;
  readonly durationMs: number;
  readonly runs: readonly RunView[];
  readonly timings: Readonly<Record<string, number>>;
  readonly caches: TrialResult["caches"];
  readonly flaky: readonly string[];
}

export interface SubmissionLog {
  readonly submission: SubmissionView;
  readonly trials: readonly TrialView[];
  /** The output of the trial that decided the submission, or that it is in now. */
  readonly log: string;
}

export function trialView(trial: TrialRecord): TrialView {
  const { id, purpose, size, tree, base, executor, confinement, outcome, step, stepLog, startedAt, endedAt } = trial;
  const durationMs = (endedAt ?? Date.now()) - startedAt;
  const current: RunView[] = step ? [{ step, verdict: outcome ? "lost" : "running", durationMs, log: stepLog }] : [];
  const runs = trial.runs.map(({ step, verdict, durationMs, log }) => ({
    step,
    verdict,
    durationMs,
    log,
  }));
  return {
    id,
    purpose,
    size,
    tree,
    base,
    executor,
    confinement,
    outcome,
    durationMs,
    startedAt: new Date(startedAt).toISOString(),
    runs: runs.length > 0 ? runs : current,
    timings: trial.timings,
    caches: trial.caches,
    flaky: trial.flaky,
  };
}

function outputOf({ step, verdict, log }: RunView): string {
  const text = log === null ? "" : (readText(log) ?? "(This output has expired.)");
  return `── ${step}: ${verdict}\n${text}`.replace(/\n?$/, "\n");
}

export function submissionLog(host: Host, submission: Submission): SubmissionLog {
  const trials = trialsOf(host, submission).map(trialView);
  const deciding = trials.find(({ id }) => id === submission.trialId);
  return { submission: viewOf(host, submission), trials, log: deciding?.runs.map(outputOf).join("") ?? "" };
}
