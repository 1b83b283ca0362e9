// How any process finds, wakes or starts the one runner of a home.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { isRecent, SECOND } from "../host/duration.ts";
import { makeFolder } from "../host/files.ts";
import type { Host } from "../host/host.ts";
import { hasEnded, startDetached } from "../host/own-processes.ts";
import { heldTokenVariables } from "../host/token-variables.ts";
import { database } from "./database.ts";
import { isLocked } from "./locks.ts";

export const RUNNER_LOCK = "runner";
/** Held by a runner that has a token which the one at work lacks, while it waits to take over. */
export const HEIR_LOCK = "runner-heir";
const WAKE_FILE = "wake";

/** How long a runner that was started may take to reach its lock before another is started. */
const START_UP_MS = 5 * SECOND;

export interface RunnerRecord {
  readonly pid: number | null;
  readonly summonedAt: number;
  /** Set by `slipway stop`, cleared by the next command that needs the runner. */
  readonly stoppedAt: number | null;
  /** Counts requests for chores since the runner last did them. */
  readonly choresDue: number;
  /** The entry point of the runner's installation. */
  readonly entry: string | null;
  /** That of the last other installation that needed this runner. */
  readonly summoner: string | null;
  /** Whether another installation's runner made way for this one. */
  readonly tookOver: 0 | 1;
  /** The names, never the values, of the token variables that the runner has, with spaces between. */
  readonly tokenVariables: string;
  readonly heirSummonedAt: number;
}

export const runnerRecord = (host: Host): RunnerRecord =>
  database(host).get<RunnerRecord>("SELECT * FROM runner") as RunnerRecord;

export const updateRunner = (host: Host, fields: Partial<RunnerRecord>): void =>
  database(host).update<RunnerRecord>("runner", 1, fields);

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
  const tookOver = entry === host.installation.entry ? 0 : 1;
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

/** Leaves slow work, such as emptying the trash, to the runner. */
export function requestChores(host: Host): void {
  database(host).run("UPDATE runner SET choresDue = choresDue + 1");
  summonRunner(host);
}

export const settleChores = (host: Host, requests: number): void =>
  void database(host).run("UPDATE runner SET choresDue = max(0, choresDue - ?)", requests);
