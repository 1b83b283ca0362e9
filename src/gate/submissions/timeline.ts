// Trials with their members and times, as the dashboard draws them.
import type { Host } from "../../host/host.ts";
import { mostTelling } from "../../store/queue/checks.ts";
import { outlinesOf, type Submission } from "../../store/queue/submissions.ts";
import { lastTrials, type TrialRecord, trialsOf } from "../../store/queue/trials.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import { trialView } from "./log.ts";

function entryOf(host: Host, trial: TrialRecord) {
  const { runs, size: _size, timings: _timings, caches: _caches, ...view } = trialView(host, trial);
  const members = outlinesOf(host, trial.members ?? (trial.size > 0 && trial.submissionId ? [trial.submissionId] : []));
  return {
    ...view,
    members: members.map(({ id, item, kind }) => ({ id, item, kind })),
    landed: members.some(({ state, trialId }) => state === "landed" && trialId === trial.id),
    endedAt: trial.endedAt === null ? null : new Date(trial.endedAt).toISOString(),
    runs: mostTelling(runs).map(({ step, verdict, durationMs, reason }) => ({ step, verdict, durationMs, reason })),
    runCount: runs.length,
  };
}

/** The last `count`, and any older one that is still running. */
export const timelineOf = (host: Host, rig: Rig, count: number) =>
  lastTrials(host, rig.id, count).map((trial) => entryOf(host, trial));

export const timelineOfSubmission = (host: Host, submission: Submission) =>
  trialsOf(host, submission).map((trial) => entryOf(host, trial));
