import type { TrialResult } from "../../checks/trial-types.ts";
import { readText } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { failedFirst, runsFor } from "../../store/queue/checks.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { type RecordedRun, type TrialRecord, trialsOf } from "../../store/queue/trials.ts";
import { stepsBegun } from "./step-journal.ts";
import { type SubmissionView, viewOf } from "./view.ts";

export interface RunView extends Pick<RecordedRun, "step" | "durationMs" | "log" | "reason" | "from"> {
  readonly verdict: RecordedRun["verdict"] | "running";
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

/** Up to this many runs are shown in their order, each with its output. */
const FEW_RUNS = 10;

/** What a trial that has recorded no runs is at, or was at when it was lost. */
function stepsUnderWay(host: Host, { id, step, stepLog, outcome, startedAt, endedAt }: TrialRecord): RunView[] {
  if (step === null) return [];
  const begun = stepsBegun(host, id);
  const open = begun.filter(({ hasEnded }) => !hasEnded);
  const last = { step, log: stepLog, at: begun.find(({ log }) => log === stepLog)?.at };
  return (open.length > 0 ? open : [last]).map(({ step, log, at = startedAt }) => ({
    step,
    verdict: outcome ? "lost" : "running",
    durationMs: Math.max(0, (endedAt ?? Date.now()) - at),
    log,
  }));
}

export function trialView(host: Host, trial: TrialRecord): TrialView {
  const { id, purpose, size, tree, base, executor, confinement, outcome, startedAt, endedAt } = trial;
  const durationMs = (endedAt ?? Date.now()) - startedAt;
  const runs: RunView[] =
    trial.runs.length > 0
      ? trial.runs.map(({ patch: _patch, followsRewrite: _followsRewrite, ...run }) => run)
      : stepsUnderWay(host, trial);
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
    runs,
    timings: trial.timings,
    caches: trial.caches,
    flaky: trial.flaky,
  };
}

export interface Section {
  readonly title: string;
  readonly log: string | null;
}

/** Of many runs the failed ones come first, and those that were reused are only counted. */
export function sectionsOf(runs: readonly RunView[]): Section[] {
  const sectionOf = ({ step, verdict, log }: RunView): Section => ({ title: `${step}: ${verdict}`, log });
  if (runs.length <= FEW_RUNS) return runs.map(sectionOf);
  const ran = failedFirst(runs).filter(({ verdict }) => verdict !== "reused");
  const reused = runs.length - ran.length;
  return [...ran.map(sectionOf), ...(reused > 0 ? [{ title: `${reused} reused`, log: null }] : [])];
}

function outputOf({ title, log }: Section): string {
  const text = log === null ? "" : (readText(log) ?? "(This output has expired.)");
  return `── ${title}\n${text}`.replace(/\n?$/, "\n");
}

export function submissionLog(host: Host, submission: Submission): SubmissionLog {
  const { id, trialId } = submission;
  const trials = trialsOf(host, submission).map((trial) => trialView(host, trial));
  const recorded = runsFor(host, id, trialId);
  const runs = recorded.length > 0 ? recorded : (trials.find((trial) => trial.id === trialId)?.runs ?? []);
  return { submission: viewOf(host, submission), trials, log: sectionsOf(runs).map(outputOf).join("") };
}
