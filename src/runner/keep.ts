import { setTimeout as sleep } from "node:timers/promises";
import type { Job } from "../gate/job.ts";
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { HOUR, SECOND } from "../host/values/duration.ts";
import { requestChores, runnerPid, summonRunner } from "../runner-client/summon.ts";
import { database, hasDatabase } from "../store/database/database.ts";
import { isLocked } from "../store/processes/locks.ts";
import { runnerRecord } from "../store/processes/runner.ts";
import { SERVE_LOCK } from "../store/processes/server.ts";

/** Due for as long as a server runs, so that the runner is never idle. It holds up no stop and no successor. */
export const stayForServer = (host: Host): Job => ({
  isBusy: false,
  isDue: () => isLocked(host, SERVE_LOCK),
  tend() {},
  async drained() {},
});

/** Starts a runner, and another whenever it is gone. After `slipway stop` it waits for a command that needs one. */
export async function keepRunner(host: Host, signal: AbortSignal): Promise<void> {
  let summonedAt = performance.now();
  // A runner does its chores when it starts, so one that stays must be asked for them.
  const isWanted = (): boolean =>
    hasDatabase(host) &&
    runnerRecord(host).stoppedAt === null &&
    (runnerPid(host) === undefined || performance.now() - summonedAt > HOUR);
  function summon(): void {
    // Asked again under the write lock, or the summons could undo a stop.
    if (!isWanted()) return;
    summonedAt = performance.now();
    requestChores(host);
  }
  for (let isFirst = true; !signal.aborted; isFirst = false) {
    try {
      if (isFirst) summonRunner(host);
      else if (isWanted()) database(host).transaction(summon);
    } catch (error) {
      host.warn(`The runner cannot be started: ${explain(error).message}`);
    }
    await sleep(SECOND, undefined, { signal }).catch(() => {});
  }
}
