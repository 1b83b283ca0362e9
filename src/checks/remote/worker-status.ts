// Who serves the task queue, as Temporal sees it. No verdict depends on this: it tells why a run waits.

import { logIgnored } from "../../host/debug.ts";
import type { ErrorCode } from "../../host/error-codes.ts";
import { explain, fault } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { TemporalSettings } from "../../settings/temporal.ts";

export const NO_WORKER = "no_worker";

const PATIENCE_MS = 2 * SECOND;
/** An idle worker asks for work once a minute, and Temporal lists one that has gone for five. */
const SILENCE_MS = 75 * SECOND;
/** A live worker takes a workflow task at once, so one that has not asked since a task this old arrived has gone. */
const UNTAKEN_MS = 3 * SECOND;
/** A worker whose slots are full asks for no activity, but still for workflow tasks. */
const QUEUE_TYPES = { workflow: 1, activity: 2 };

export interface WorkerStatus {
  readonly address: string;
  readonly taskQueue: string;
  /** `null` when the server could not be asked. */
  readonly workers: readonly string[] | null;
  /** Why no run can start. */
  readonly problem: { readonly code: ErrorCode; readonly message: string; readonly hint: string } | null;
}

async function listWorkers(host: Host, settings: TemporalSettings, signal: AbortSignal): Promise<string[]> {
  const { explainTemporal, openTemporal } = await import("./client.ts");
  const { client, connection } = openTemporal(host, settings);
  const about = { namespace: settings.namespace, taskQueue: { name: settings.task_queue } };
  const describe = () =>
    Promise.all(
      Object.values(QUEUE_TYPES).map((type) =>
        client.workflowService.describeTaskQueue({ ...about, taskQueueType: type, reportStats: true }),
      ),
    );
  try {
    const queues = await connection.withAbortSignal(signal, () =>
      connection.withDeadline(Date.now() + PATIENCE_MS, describe),
    );
    const untakenMs = Number(queues[0]?.stats?.approximateBacklogAge?.seconds ?? 0) * SECOND;
    const silenceMs = untakenMs < UNTAKEN_MS ? SILENCE_MS : Math.min(SILENCE_MS, untakenMs);
    const names = queues
      .flatMap(({ pollers }) => pollers)
      .filter(({ lastAccessTime }) => Date.now() - Number(lastAccessTime?.seconds) * SECOND < silenceMs)
      .map(({ identity }) => clip(oneLine(identity ?? ""), 100));
    return [...new Set(names)].sort();
  } catch (error) {
    throw explainTemporal(error, settings);
  } finally {
    await connection.close();
  }
}

/** Never throws, and gives the server 2 seconds. */
export async function askForWorkers(
  host: Host,
  settings: TemporalSettings,
  signal: AbortSignal = new AbortController().signal,
): Promise<WorkerStatus> {
  const { address, task_queue: taskQueue } = settings;
  try {
    const workers = await listWorkers(host, settings, signal);
    if (workers.length > 0) return { address, taskQueue, workers, problem: null };
    const message = `No worker serves the task queue "${oneLine(taskQueue)}" at ${address}.`;
    const problem = fault(NO_WORKER, message, "Run `slipway worker` on a machine with the same [temporal] settings.");
    return { address, taskQueue, workers, problem: problem.toJSON() };
  } catch (error) {
    return { address, taskQueue, workers: null, problem: explain(error).toJSON() };
  }
}

/** `null` when checks run on this machine, or the settings are broken, which the run that reads them reports. */
export async function workersIfRemote(host: Host, signal?: AbortSignal): Promise<WorkerStatus | null> {
  try {
    const { runs, temporal } = await loadSettings(host);
    return runs.executor === "temporal" && temporal ? await askForWorkers(host, temporal, signal) : null;
  } catch (error) {
    logIgnored("broken settings are reported elsewhere", error);
    return null;
  }
}

/** The latest status, for a process that is asked often. */
export class WorkerWatch {
  latest: WorkerStatus | null = null;
  readonly #closed = new AbortController();
  #calling: Promise<void> | undefined;
  #calledAt = Number.NEGATIVE_INFINITY;

  constructor(readonly host: Host) {}

  /** Asks the server again, unless that was done a moment ago. */
  async refresh(): Promise<void> {
    if (!this.#calling && performance.now() - this.#calledAt > PATIENCE_MS) {
      // A signal of its own, since the SDK never takes its listeners off one.
      this.#calling = workersIfRemote(this.host, AbortSignal.any([this.#closed.signal])).then((status) => {
        [this.latest, this.#calledAt, this.#calling] = [status, performance.now(), undefined];
      });
    }
    await this.#calling;
  }

  close(): void {
    this.#closed.abort();
  }
}
