import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Policy } from "../../checks/policy/types.ts";
import { remoteFor } from "../../checks/remote/placement.ts";
import { planSeries, proveSeries, runSeries, type Series } from "../../checks/series.ts";
import type { InSlot, Outcome, PlanBuiltIns } from "../../checks/trial-types.ts";
import type { Trial } from "../../checks/verdicts/reuse.ts";
import { logIgnored } from "../../host/debug.ts";
import { explain } from "../../host/errors.ts";
import { loadSettings } from "../../settings/settings.ts";
import { insertTrial, type TrialRecord, trialLogs, updateTrial } from "../../store/queue/trials.ts";
import { noteStep } from "../submissions/step-journal.ts";
import { clearAuditFailure } from "../target-audit/standing.ts";
import type { Target } from "./target.ts";

/** How often a trial with no outcome is tried in all. */
const TRIES = 3;

export interface Case extends Pick<TrialRecord, "submissionId" | "purpose" | "size" | "tree"> {
  readonly target: Target;
  readonly commit: string;
  /** The commit that the tree is compared with, when that is not the target's tip. */
  readonly base?: string;
  /** All must pass, in this order. */
  readonly policies: readonly Policy[];
  /** Only these checks, and what they need. */
  readonly only?: readonly string[];
  readonly inSlot?: InSlot;
  /** Use no cache and no earlier pass. */
  readonly fresh?: boolean;
  readonly signal: AbortSignal;
  readonly planBuiltIns: PlanBuiltIns;
  readonly onTrial?: (trialId: number) => void;
}

export interface Judgement {
  readonly outcome: Outcome;
  /** The policy that gave the outcome. */
  readonly policy?: Policy;
  readonly trial?: TrialRecord;
  /** Whether it rests on an earlier pass, and so says nothing of the host as it is now. */
  readonly hasReuse?: boolean;
}

/** The target is asked about the host and the caches of today, so its pass stands only when a run can see neither. */
const REUSE = { candidate: "any", clash: "any", target: "sealed", warm: "none", audit: "fresh" } as const;

function reportOf(results: readonly Trial[]): Partial<TrialRecord> {
  const timings: Record<string, number> = {};
  for (const [name, ms] of results.flatMap((result) => Object.entries(result.timings)))
    timings[name] = (timings[name] ?? 0) + ms;
  return {
    runs: results.flatMap(({ runs }) => runs),
    timings,
    caches: results.flatMap(({ caches }) => caches),
    flaky: [...new Set(results.flatMap(({ flaky }) => flaky))],
    warnings: [...new Set(results.flatMap(({ warnings = [] }) => warnings))],
  };
}

/** Where a case will run, and what its record says until a worker has it. `warm` is for this machine's own caches. */
async function venueOf({ target: { binding }, purpose, policies }: Case) {
  const { host, rig } = binding;
  const remote = purpose === "warm" ? undefined : remoteFor(host, await loadSettings(host), rig.id);
  if (remote) return { remote, about: { executor: "temporal", confinement: "no worker yet" } };
  const plan = await planSeries(binding, policies);
  return { plan, about: plan.about };
}

function seriesOf(request: Case): Omit<Series, "logFolder"> {
  const { target, submissionId, purpose, size, commit, tree, base = target.tip, only, inSlot, signal } = request;
  return {
    ...{ binding: target.binding, submissionId, commit, tree, base, size, only, inSlot, signal },
    target: target.branch,
    planBuiltIns: request.planBuiltIns,
    reuse: request.fresh ? "fresh" : REUSE[purpose],
  };
}

function beginTrial(request: Case, about: Pick<TrialRecord, "executor" | "confinement">): TrialRecord {
  const { target, submissionId, purpose, size, tree, base = target.tip } = request;
  const { host, rig } = target.binding;
  const trial = insertTrial(host, { rigId: rig.id, submissionId, purpose, size, tree, base, ...about });
  request.onTrial?.(trial.id);
  return trial;
}

function endTrial({ target, policies, only }: Case, trial: TrialRecord, results: readonly Trial[]): Judgement {
  const outcome = results.at(-1)?.outcome;
  if (!outcome) throw new Error("A trial needs a policy.");
  const report = { outcome: outcome.kind, endedAt: Date.now(), ...reportOf(results) };
  const { host, rig } = target.binding;
  updateTrial(host, trial.id, report);
  // The search for a clash tries trees that the target never had.
  if (target.branch === rig.branch && trial.purpose !== "clash")
    clearAuditFailure(host, { ...trial, ...report }, !only);
  const hasReuse = results.some(({ runs }) => runs.some(({ verdict }) => verdict === "reused"));
  return { outcome, policy: policies[results.length - 1], trial: { ...trial, ...report }, hasReuse };
}

async function judgeOnce(request: Case): Promise<Judgement> {
  const { host } = request.target.binding;
  const venue = await venueOf(request);
  const trial = beginTrial(request, venue.about);
  let { confinement } = trial;
  const onWorker = (enforced: string): void => {
    confinement = enforced;
    updateTrial(host, trial.id, { confinement, step: null, stepLog: null });
  };
  const series = {
    ...seriesOf(request),
    logFolder: join(trialLogs(host), String(trial.id)),
    onStep(step: string, log: string): void {
      noteStep(host, trial.id, { step, log, hasEnded: false });
      updateTrial(host, trial.id, { step, stepLog: log });
    },
    onStepEnd: (step: string, log: string): void => noteStep(host, trial.id, { step, log, hasEnded: true }),
  };
  const results = venue.plan
    ? await runSeries(series, venue.plan)
    : await (await import("../../checks/remote/remote-series.ts")).runRemotely(
        { ...series, policies: request.policies, onWorker },
        venue.remote,
      );
  return endTrial(request, { ...trial, confinement }, results);
}

async function standing(request: Case, reuse?: Series["reuse"]) {
  try {
    const { plan, about } = await venueOf(request);
    const results = plan && (await proveSeries({ ...seriesOf(request), ...(reuse && { reuse }), logFolder: "" }, plan));
    return results && { about, results };
  } catch (error) {
    logIgnored("a run will meet the same fault", error);
    return undefined;
  }
}

/** Whether every check has a pass that stands on this tree, however old. */
export const hasPassed = async (request: Case): Promise<boolean> => (await standing(request, "any")) !== undefined;

/** A recorded pass, when every check has one that stands on this tree. Nothing runs, so it needs no slot. */
export async function prove(request: Case): Promise<Judgement | undefined> {
  const found = await standing(request);
  return found && endTrial(request, beginTrial(request, found.about), found.results);
}

/** Runs and records a trial. Never throws: a fault of the host is an outcome of its own. */
export async function judge(request: Case): Promise<Judgement> {
  for (let tries = 1; ; tries++) {
    const judgement = await judgeOnce(request).catch(
      (error: unknown): Judgement => ({ outcome: { kind: "refused", error: explain(error) } }),
    );
    if (judgement.outcome.kind !== "lost" || tries === TRIES) return judgement;
    await sleep(250 * tries);
    if (request.signal.aborted) return { ...judgement, outcome: { kind: "cancelled" } };
  }
}

export const policiesOf = (candidate: { oldPolicy?: Policy; newPolicy?: Policy }): Policy[] =>
  [candidate.oldPolicy, candidate.newPolicy].filter((policy) => policy !== undefined);
