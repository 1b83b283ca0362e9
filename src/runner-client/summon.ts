// How any process finds, wakes or starts the one runner of a home.

import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeFolder } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { hasEnded, startDetached } from "../host/processes/own-processes.ts";
import { isRecent, SECOND } from "../host/values/duration.ts";
import { database } from "../store/database/database.ts";
import { isLocked } from "../store/processes/locks.ts";
import { HEIR_LOCK, RUNNER_LOCK, type RunnerRecord, runnerRecord, updateRunner } from "../store/processes/runner.ts";
import { owesHooks } from "../store/queue/hook-events.ts";
import { askForChores } from "../store/queue/messages.ts";
import { fingerprintOf, heldVariables, isSandboxed, runnerAccess, updateAccess } from "./access.ts";

const WAKE_FILE = "wake";

/** How long a runner that was started may take to reach its lock before another is started. */
const START_UP_MS = 5 * SECOND;

export const runnerLog = (host: Host): string => join(host.paths.logs, "runner.log");

export function wakeRunner(host: Host): void {
  writeFileSync(join(makeFolder(host.paths.runner), WAKE_FILE), ".");
}

export const isStarting = ({ pid, summonedAt }: RunnerRecord): boolean =>
  pid !== null && isRecent(summonedAt, START_UP_MS) && !hasEnded(pid);

/** The process id of the runner that holds the lock, or is about to. */
export function runnerPid(host: Host): number | undefined {
  const record = runnerRecord(host);
  return isLocked(host, RUNNER_LOCK) || isStarting(record) ? (record.pid ?? undefined) : undefined;
}

function spawnRunner(host: Host, entry: string): number | null {
  const child = startDetached(host, [entry, "runner"], runnerLog(host));
  child.on("error", (error) => host.warn(`The runner did not start: ${error.message}`)).unref();
  return child.pid ?? null;
}

/** Makes `slipway runner` an heir. One that `adds` keeps all of the runner's access; one that `mends`, its credentials. */
export const HEIR_VARIABLE = "SLIPWAY_HEIR";
export type HeirKind = "adds" | "mends";

export const heirSocket = (host: Host): string => join(host.paths.runner, "heir.sock");

export const isHeirComing = (host: Host): boolean =>
  isRecent(runnerRecord(host).heirSummonedAt, START_UP_MS) || isLocked(host, HEIR_LOCK);

/** Variables, and a way out of a sandbox, can reach a runner only through the process that starts it. */
function summonHeir(host: Host, kind: HeirKind): void {
  rmSync(heirSocket(host), { force: true });
  spawnRunner({ ...host, env: { ...host.env, [HEIR_VARIABLE]: kind } }, host.installation.entry);
  updateRunner(host, { heirSummonedAt: Date.now() });
}

/** What this process plainly has over the runner, if anything. */
function advantage(host: Host): HeirKind | undefined {
  const runner = runnerAccess(host);
  if (runner.isSandboxed !== isSandboxed(host)) return runner.isSandboxed ? "mends" : undefined;
  return heldVariables(host).some((name) => !runner.names.includes(name)) ? "adds" : undefined;
}

/** Has the runner replaced if this process has access that it lacks. */
export function offerAccess(host: Host): void {
  if (!advantage(host)) return;
  database(host).transaction(() => {
    const kind = advantage(host);
    if (kind && runnerPid(host) !== undefined && !isHeirComing(host)) summonHeir(host, kind);
  });
}

const TURNS_KEPT = 200;

const turnAt = (host: Host, id: number): string => `${id} ${fingerprintOf(host)}`;

/** Whether a runner with this environment has yet to try a submission. One turn each, so callers cannot alternate. */
export function hasTurn(host: Host, id: number): boolean {
  const runner = runnerAccess(host);
  if (isSandboxed(host) && !runner.isSandboxed) return false;
  return runner.fingerprint !== fingerprintOf(host) && !runner.turns.includes(turnAt(host, id));
}

export function takeTurn(host: Host, id: number): void {
  database(host).transaction(() => {
    if (!hasTurn(host, id) || isHeirComing(host)) return;
    updateAccess(host, { turns: [...runnerAccess(host).turns, turnAt(host, id)].slice(-TURNS_KEPT) });
    summonHeir(host, "mends");
  });
}

/** Notes that the runner has this process's access. Call it in a transaction. */
export const resetAccess = (host: Host): void =>
  updateAccess(host, { names: heldVariables(host), isSandboxed: isSandboxed(host), fingerprint: undefined });

/** Starts a runner that outlives this process. Call it in a transaction. */
export function startRunner(host: Host, entry: string): void {
  const pid = spawnRunner(host, entry);
  const tookOver = entry !== host.installation.entry;
  resetAccess(host);
  updateRunner(host, { pid, summonedAt: Date.now(), entry, summoner: null, tookOver });
}

/** Wakes the runner, or starts one. Returns whether it started one. */
export function summonRunner(host: Host): boolean {
  const { entry } = host.installation;
  const started = database(host).transaction(() => {
    const record = runnerRecord(host);
    if (record.stoppedAt !== null) updateRunner(host, { stoppedAt: null });
    const isAbsent = runnerPid(host) === undefined && !isLocked(host, HEIR_LOCK);
    if (isAbsent) startRunner(host, entry);
    else if (entry !== record.entry && entry !== record.summoner) updateRunner(host, { summoner: entry });
    if (!isAbsent) offerAccess(host);
    return isAbsent;
  });
  wakeRunner(host);
  return started;
}

/** Has a runner deliver the events that hooks are owed, unless the user stopped it. */
export function summonForHooks(host: Host): void {
  if (owesHooks(host) && runnerRecord(host).stoppedAt === null) summonRunner(host);
}

/** Leaves slow work, such as emptying the trash, to the runner. */
export function requestChores(host: Host): void {
  askForChores(host);
  summonRunner(host);
}
