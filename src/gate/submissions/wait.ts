import { staysHere } from "../../checks/remote/placement.ts";
import { type WorkerStatus, WorkerWatch } from "../../checks/remote/worker-status.ts";
import { fault, refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { mayLackAccess } from "../../runner-client/access.ts";
import { silenceIn } from "../../runner-client/silences.ts";
import { isHeirComing, runnerLog, runnerPid, summonForHooks, summonRunner } from "../../runner-client/summon.ts";
import { wakeUpsFor } from "../../runner-client/wake-ups.ts";
import { runnerRecord } from "../../store/processes/runner.ts";
import { countAhead, recheckHold } from "../../store/queue/line.ts";
import { awaitsApproval, type Submission, submissionById } from "../../store/queue/submissions.ts";
import { type TrialRecord, trialById } from "../../store/queue/trials.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import { awaitReport } from "../reports/behind.ts";

export interface Progress {
  readonly submission: Submission;
  readonly paused: boolean;
  readonly ahead: number;
  /** The trial that it is in now. */
  readonly trial: TrialRecord | undefined;
  /** Says so while the runner waits for a silent canonical. */
  readonly silence?: string;
  /** Who takes the runs, when they go to workers. */
  readonly remote?: WorkerStatus | null;
}

export interface WaitOptions {
  /** Called when the progress may have changed, at most four times a second. */
  readonly onProgress?: (progress: Progress) => void;
  /** Gives the submission as it is then. */
  readonly timeoutMs?: number;
  readonly signal?: AbortSignal;
}

/** A runner that dies this often in a row is not started again. */
const RESTARTS = 10;
/** A shorter wait does not pay for asking Temporal why it lasts. */
const ASK_AFTER_MS = 2 * SECOND;
export const PROGRESS_MS = SECOND / 4;

const heldForHeir = (id: number): string =>
  `Submission ${id} is held. A runner with other credentials will try it again, once the checks that are running end.`;

export function progressOf(host: Host, submission: Submission): Progress {
  const { kind, state, trialId, rigId } = submission;
  const rig = rigById(host, rigId);
  return {
    submission,
    silence: silenceIn(host, rig),
    paused: kind === "land" && rig?.paused === true,
    ahead: kind === "land" ? countAhead(host, submission) : 0,
    trial: state === "testing" && trialId !== null ? trialById(host, trialId) : undefined,
  };
}

/** Returns a function that keeps a runner alive for a waiter, unless the user stopped it. */
export function runnerKeeper(host: Host, hint: string): () => void {
  let restarts: number[] = [];
  return () => {
    if (runnerPid(host) !== undefined) return;
    if (runnerRecord(host).stoppedAt !== null) throw fault("runner_stopped", "The runner was stopped.", hint);
    restarts = [...restarts.filter((at) => performance.now() - at < RESTARTS * SECOND), performance.now()];
    if (restarts.length > RESTARTS)
      throw fault("runner_failed", `The runner keeps exiting; see ${runnerLog(host)}.`, hint);
    summonRunner(host);
  };
}

/** Waits until a submission has ended or is held. A waiter only reads, so killing it disturbs nothing. */
export async function waitFor(host: Host, id: number, options: WaitOptions = {}): Promise<Submission> {
  const { onProgress, timeoutMs = Number.POSITIVE_INFINITY, signal } = options;
  const startedAt = performance.now();
  const workerWatch = new WorkerWatch(host);
  const keepRunner = runnerKeeper(host, `It is still queued: run \`slipway wait ${id}\`.`);
  const wakeUps = wakeUpsFor(host, id, signal);

  /** Returns in how many milliseconds to report again, even if the runner has no news: it knows nothing of workers. */
  function report(submission: Submission, waited: number): number {
    keepRunner();
    if (!onProgress) return Number.POSITIVE_INFINITY;
    const remote = workerWatch.latest;
    onProgress({ ...progressOf(host, submission), remote });
    if (waited < ASK_AFTER_MS) return ASK_AFTER_MS - waited;
    if (!staysHere(host, submission.rigId))
      void workerWatch.refresh().then(() => workerWatch.latest !== remote && wakeUps.wake());
    return remote ? SECOND : Number.POSITIVE_INFINITY;
  }

  try {
    for (let [reportedAt, heirWaits] = [0, 0]; ; ) {
      const submission = submissionById(host, id);
      if (!submission) throw refusal("unknown_rig", "The submission's rig was removed.", "Register it again.");
      const waited = performance.now() - startedAt;
      if (submission.state === "held" && mayLackAccess(submission.failure?.code) && !signal?.aborted) {
        const { offerToRun } = await import("./offer-to-run.ts");
        await offerToRun(host, submission);
        // In this order: an heir lifts the hold before it lets go of its lock.
        const mayGoOn = isHeirComing(host) || submissionById(host, id)?.state !== "held";
        if (mayGoOn && waited < timeoutMs && runnerRecord(host).stoppedAt === null) {
          if (++heirWaits === ASK_AFTER_MS / PROGRESS_MS) host.warn(heldForHeir(id));
          await wakeUps.next(PROGRESS_MS);
          continue;
        }
      }
      if (submission.endedAt !== null || submission.state === "held") {
        summonForHooks(host);
        if (submission.request !== null) await awaitReport(host, submission, timeoutMs - waited, signal);
        return submission;
      }
      if (waited >= timeoutMs || signal?.aborted) return submission;
      let dueInMs = reportedAt + PROGRESS_MS - waited;
      if (dueInMs <= 0) [reportedAt, dueInMs] = [waited, report(submission, waited)];
      await wakeUps.next(Math.min(dueInMs, timeoutMs - waited));
    }
  } finally {
    wakeUps.close();
    workerWatch.close();
  }
}

/** For a submission that was queued earlier: a hold may be out of date, and the runner gone. */
export function waitAgain(host: Host, submission: Submission, options?: WaitOptions): Promise<Submission> {
  if (submission.endedAt === null && !awaitsApproval(submission)) {
    recheckHold(host, submission.id);
    summonRunner(host);
  }
  return waitFor(host, submission.id, options);
}
