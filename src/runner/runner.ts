import { watch } from "node:fs";
import { remoteFor } from "../checks/remote/placement.ts";
import type { PlanBuiltIns } from "../checks/trial-types.ts";
import type { Job } from "../gate/job.ts";
import { Dispatcher } from "../gate/queue/dispatcher.ts";
import type { Slots } from "../gate/queue/slots.ts";
import { Outbox } from "../gate/reports/outbox.ts";
import { cuttingOffTransfers } from "../git/remote/transfer.ts";
import { ignore } from "../host/debug.ts";
import { explain } from "../host/errors.ts";
import { makeFolder } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { SECOND } from "../host/values/duration.ts";
import { fingerprintOf, runnerAccess, updateAccess } from "../runner-client/access.ts";
import { silencePublisher } from "../runner-client/silences.ts";
import { HEIR_VARIABLE, isHeirComing, resetAccess, startRunner } from "../runner-client/summon.ts";
import { loadSettings } from "../settings/settings.ts";
import { database } from "../store/database/database.ts";
import { revision } from "../store/database/revision.ts";
import { acquireLock } from "../store/processes/locks.ts";
import { RUNNER_LOCK, runnerRecord, updateRunner } from "../store/processes/runner.ts";
import { queueSummaries, requeueTesting } from "../store/queue/line.ts";
import { choresAskedFor } from "../store/queue/messages.ts";
import { dueReports } from "../store/queue/reports.ts";
import { openChecks } from "../store/queue/submissions.ts";
import { loseOpenTrials } from "../store/queue/trials.ts";
import { openWarmUps } from "../store/queue/warm-ups.ts";
import { type Chore, Chores } from "./chores.ts";
import { bequeath, inherit, isDismissed, isHeirReady, watchSshAgent } from "./heir.ts";
import { type Succession, watchSuccession } from "./succession.ts";
import { serveWaiters } from "./waiters.ts";

const IDLE_MS = 30 * SECOND;
/** The store is reread this often, in case a wake-up was missed. */
const TICK_MS = SECOND / 2;
/** Once the store has been the same for `CALM_AFTER_MS`, as during a long check, a tick takes this long. */
const CALM_TICK_MS = 2 * SECOND;
const CALM_AFTER_MS = 10 * SECOND;

export interface RunnerOptions {
  readonly pid: number;
  /** The work of the layers above the gate. */
  readonly chores: readonly Chore[];
  readonly jobs: readonly Job[];
  readonly planBuiltIns: PlanBuiltIns;
  /** Ends the runner as `slipway stop` does. */
  readonly signal: AbortSignal;
}

const hasQueuedWork = (host: Host): boolean =>
  queueSummaries(host).some(({ paused }) => !paused) || openChecks(host).length + openWarmUps(host).length > 0;

const hasDueWork = (host: Host, { jobs }: RunnerOptions): boolean =>
  hasQueuedWork(host) || jobs.some((job) => job.isDue());

/** Resolves `next()` when a command touches the wake file, and otherwise at the next tick. */
function alarm(host: Host): { next(): Promise<void>; close(): void } {
  let ring = (): void => {};
  let hasRung = false;
  const wake = (): void => {
    hasRung = true;
    ring();
  };
  let [seen, changedAt] = [revision(host), performance.now()];
  function tickMs(): number {
    const now = revision(host);
    if (now !== seen) [seen, changedAt] = [now, performance.now()];
    return performance.now() - changedAt < CALM_AFTER_MS ? TICK_MS : CALM_TICK_MS;
  }
  let watcher: ReturnType<typeof watch> | undefined;
  try {
    watcher = watch(makeFolder(host.paths.runner), wake).on("error", ignore("the runner polls too"));
  } catch (error) {
    host.warn(`Commands cannot wake the runner, so it only polls: ${explain(error).message}`);
  }
  return {
    async next() {
      const timer = setTimeout(wake, tickMs());
      if (!hasRung) await new Promise<void>((resolve) => (ring = resolve));
      clearTimeout(timer);
      hasRung = false;
    },
    close: () => watcher?.close(),
  };
}

async function sizeSlots(host: Host, slots: Slots): Promise<void> {
  // Broken settings are reported by the trial that reads them, which needs a slot.
  const settings = await loadSettings(host).catch(ignore("broken settings are reported elsewhere"));
  slots.max = settings?.runs.max ?? 1;
  slots.maxRemote = settings?.runs.executor === "temporal" ? (settings.temporal?.slots ?? 0) : 0;
  slots.goesToWorkers = (rigId) => settings !== undefined && remoteFor(host, settings, rigId) !== undefined;
}

async function serve(host: Host, options: RunnerOptions, successor: Succession): Promise<void> {
  /** Asked once in each round, since the answer takes a dozen files. */
  let isRetiring = false;
  const [dispatcher, chores, outbox, wakeUps] = [
    new Dispatcher(host, options.planBuiltIns, () => isRetiring),
    new Chores(host, options.chores),
    new Outbox(host),
    alarm(host),
  ];
  const waiters = serveWaiters(host);
  const { jobs } = options;
  const ending = new AbortController();
  const isWorking = (): boolean => dispatcher.isBusy || jobs.some((job) => job.isBusy);
  const publishSilences = silencePublisher(host, options.pid);
  const noteSshAgent = watchSshAgent(host);
  let ranAt = Number.NEGATIVE_INFINITY;
  try {
    for (let busyAt = performance.now(); performance.now() - busyAt < IDLE_MS && !isDismissed(host, options.signal); ) {
      // The pause covers the gap between a failed run and the runs that look for its cause.
      if (!dispatcher.slots.isIdle) ranAt = performance.now();
      const isRelieved = successor() !== undefined || isHeirReady(host);
      isRetiring = isRelieved || isHeirComing(host);
      noteSshAgent();
      if (isRelieved && !isWorking() && !outbox.isSending && performance.now() - ranAt > TICK_MS) return;
      await sizeSlots(host, dispatcher.slots);
      dispatcher.refresh();
      waiters.tend(publishSilences());
      if (!isRetiring) for (const job of jobs) job.tend(dispatcher.slots, ending.signal);
      if (!isRetiring) chores.tend(dispatcher.slots.ended);
      if (!isRetiring || dispatcher.isBusy) outbox.tend();
      if (isWorking() || chores.isBusy || outbox.isBusy || hasDueWork(host, options)) busyAt = performance.now();
      // Behind a pause a waiter would only start the next runner.
      if (waiters.isAnyone()) busyAt = performance.now();
      await wakeUps.next();
    }
  } finally {
    wakeUps.close();
    ending.abort();
    const closed = Promise.all([
      dispatcher.close(),
      chores.close(),
      outbox.close(),
      ...jobs.map((job) => job.drained()),
    ]);
    // The next runner asks the canonical what became of a push that is cut off.
    await cuttingOffTransfers(closed).finally(waiters.close);
  }
}

/** Drives every queue of a home until there is nothing to do. Returns at once when another runner has the lock. */
export async function runRunner(host: Host, options: RunnerOptions): Promise<void> {
  if (host.env[HEIR_VARIABLE]) return inherit(host, options.signal);
  const hasWork = (): boolean =>
    hasDueWork(host, options) ||
    choresAskedFor(host) !== undefined ||
    dueReports(host).some(({ reportError }) => reportError === null);
  const successor = watchSuccession(host);
  do {
    const lock = await acquireLock(host, RUNNER_LOCK, SECOND);
    if (!lock) return;
    try {
      database(host).transaction(() => {
        // Whoever started this runner has noted its access, unless another was started too, or this one by hand.
        if (runnerRecord(host).pid !== options.pid) resetAccess(host);
        if (!runnerAccess(host).fingerprint) updateAccess(host, { fingerprint: fingerprintOf(host) });
        updateRunner(host, { pid: options.pid, entry: host.installation.entry });
        loseOpenTrials(host);
        requeueTesting(host);
      });
      await serve(host, options, successor);
      requeueTesting(host);
      updateRunner(host, { pid: null });
      if (isHeirReady(host)) return await bequeath(host);
      const entry = successor();
      if (entry !== undefined) {
        // Under the lock, so that no waiting command starts a runner of its own first.
        database(host).transaction(() => {
          if (!isDismissed(host, options.signal)) startRunner(host, entry);
        });
        return;
      }
    } finally {
      lock.release();
    }
    // Whoever queued work a moment ago saw the lock taken, and started no runner.
  } while (!isDismissed(host, options.signal) && hasWork());
}
