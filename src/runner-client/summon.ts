// How any process finds, wakes or starts the one runner of a home.

import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { makeFolder } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { hasEnded, startDetached } from "../host/processes/own-processes.ts";
import { isRecent, SECOND } from "../host/values/duration.ts";
import { heldTokenVariables } from "../settings/token-variables.ts";
import { database } from "../store/database/database.ts";
import { isLocked } from "../store/processes/locks.ts";
import { HEIR_LOCK, RUNNER_LOCK, type RunnerRecord, runnerRecord, updateRunner } from "../store/processes/runner.ts";
import { owesHooks } from "../store/queue/hook-events.ts";
import { askForChores } from "../store/queue/messages.ts";

const WAKE_FILE = "wake";

/** How long a runner that was started may take to reach its lock before another is started. */
const START_UP_MS = 5 * SECOND;

export const runnerLog = (host: Host): string => join(host.paths.logs, "runner.log");

export function wakeRunner(host: Host): void {
  writeFileSync(join(makeFolder(host.paths.runner), WAKE_FILE), ".");
}

const isStarting = ({ pid, summonedAt }: RunnerRecord): boolean =>
  pid !== null && isRecent(summonedAt, START_UP_MS) && !hasEnded(pid);

/** The process id of the runner that holds the lock, or is about to. */
export function runnerPid(host: Host): number | undefined {
  const record = runnerRecord(host);
  return isLocked(host, RUNNER_LOCK) || isStarting(record) ? (record.pid ?? undefined) : undefined;
}

/** Whether this process has every token variable of the runner, and more. So two shells cannot take turns for ever. */
export function hasMoreTokens(host: Host): boolean {
  const [own, runners] = [heldTokenVariables(host), runnerRecord(host).tokenVariables.split(" ").filter(Boolean)];
  return own.length > runners.length && runners.every((name) => own.includes(name));
}

function spawnRunner(host: Host, entry: string): number | null {
  const child = startDetached(host, [entry, "runner"], runnerLog(host));
  child.on("error", (error) => host.warn(`The runner did not start: ${error.message}`)).unref();
  return child.pid ?? null;
}

/** A token can reach a runner only through the environment that it starts with. */
function summonHeir(host: Host, { heirSummonedAt }: RunnerRecord): void {
  if (isRecent(heirSummonedAt, START_UP_MS) || !hasMoreTokens(host) || isLocked(host, HEIR_LOCK)) return;
  spawnRunner(host, host.installation.entry);
  updateRunner(host, { heirSummonedAt: Date.now() });
}

/** Starts a runner that outlives this process. Call it in a transaction. */
export function startRunner(host: Host, entry: string): void {
  const pid = spawnRunner(host, entry);
  const tokenVariables = heldTokenVariables(host).join(" ");
  const tookOver = entry !== host.installation.entry;
  updateRunner(host, { pid, tokenVariables, summonedAt: Date.now(), entry, summoner: null, tookOver });
}

/** Wakes the runner, or starts one. Returns whether it started one. */
export function summonRunner(host: Host): boolean {
  const { entry } = host.installation;
  const started = database(host).transaction(() => {
    const record = runnerRecord(host);
    if (record.stoppedAt !== null) updateRunner(host, { stoppedAt: null });
    const isAbsent = runnerPid(host) === undefined;
    if (isAbsent) startRunner(host, entry);
    else if (entry !== record.entry && entry !== record.summoner) updateRunner(host, { summoner: entry });
    if (!isAbsent) summonHeir(host, record);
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
