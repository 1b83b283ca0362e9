// How a runner is replaced by one with better access. The heir, started by the command that has it, waits for the
// runner's runs to end, is sent the runner's variables over a socket, and starts the next runner with both.
import { once } from "node:events";
import { chmodSync, existsSync, rmSync } from "node:fs";
import { connect, createServer } from "node:net";
import { delimiter } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { ignore, logIgnored } from "../host/debug.ts";
import type { Environment, Host } from "../host/host.ts";
import { SECOND } from "../host/values/duration.ts";
import { valuesOf } from "../rigs/environment.ts";
import {
  fingerprintOf,
  hasLostSshAgent,
  heldVariables,
  isSandboxed,
  mayLackAccess,
  runnerAccess,
  updateAccess,
} from "../runner-client/access.ts";
import { HEIR_VARIABLE, heirSocket, isStarting, startRunner, wakeRunner } from "../runner-client/summon.ts";
import { byShortPath } from "../runner-client/wake-ups.ts";
import { accessVariables, credentialVariables } from "../settings/access-variables.ts";
import { database, hasDatabase } from "../store/database/database.ts";
import { acquireLock, isLocked, type Lock } from "../store/processes/locks.ts";
import { HEIR_LOCK, RUNNER_LOCK, runnerRecord, updateRunner } from "../store/processes/runner.ts";
import { heldInLine, recheckHold } from "../store/queue/line.ts";

export const isDismissed = (host: Host, signal: AbortSignal): boolean =>
  signal.aborted || !hasDatabase(host) || runnerRecord(host).stoppedAt !== null;

export const isHeirReady = (host: Host): boolean => existsSync(heirSocket(host)) && isLocked(host, HEIR_LOCK);

/** Returns a function that the runner calls at each turn, so that the next login's agent counts as new. */
export function watchSshAgent(host: Host): () => void {
  let isNoted = false;
  return () => {
    if (isNoted || !hasLostSshAgent(host)) return;
    isNoted = true;
    database(host).transaction(() =>
      updateAccess(host, { names: runnerAccess(host).names.filter((name) => name !== "SSH_AUTH_SOCK") }),
    );
  };
}

/** The runner's last act. It answers no request for its variables: only a process that can write the home gets them. */
export async function bequeath(host: Host): Promise<void> {
  const socket = byShortPath(heirSocket(host), (path) => connect(path));
  socket.end(JSON.stringify(valuesOf(host, [...heldVariables(host), "PATH"]))).resume();
  await once(socket, "close", { signal: AbortSignal.timeout(5 * SECOND) }).catch(ignore("the heir has its own access"));
  socket.destroy();
}

function receiveBequest(host: Host): { variables(): Environment; close(): void } {
  let variables: Environment = {};
  const server = createServer((socket) => {
    let text = "";
    socket.setEncoding("utf8").on("error", ignore("the runner may be killed"));
    socket.on("data", (piece) => (text += piece));
    socket.on("end", () => {
      try {
        variables = { ...JSON.parse(text) };
      } catch {
        // The parser's own message would quote a token.
        logIgnored("the heir has its own access", new Error("The runner's variables were cut off."));
      }
    });
  });
  rmSync(heirSocket(host), { force: true });
  byShortPath(heirSocket(host), (path) => server.listen(path));
  chmodSync(heirSocket(host), 0o600);
  return { variables: () => variables, close: () => void server.close() };
}

/** A runner that is still starting gets its lock first, since it has variables to hand on too. */
async function awaitVacancy(host: Host, signal: AbortSignal): Promise<Lock | undefined> {
  while (!isDismissed(host, signal)) {
    const lock = await acquireLock(host, RUNNER_LOCK, SECOND);
    if (lock && !isStarting(runnerRecord(host))) return lock;
    lock?.release();
    await sleep(100);
  }
  return undefined;
}

function startNext(heir: Host, bequest: Environment): void {
  const { [HEIR_VARIABLE]: kind, ...env } = heir.env;
  const own = { ...heir, env };
  const [before, held] = [runnerAccess(own), heldVariables(own)];
  // Nothing has failed when an heir adds, so it changes no value: a visitor's token must not replace the gate's.
  const keepable =
    kind === "adds" ? accessVariables(own) : credentialVariables(own).filter((name) => !held.includes(name));
  const kept = keepable.filter((name) => bequest[name]);
  // Git finds credential helpers, ssh and signing programs there.
  const paths = kind === "adds" ? [bequest.PATH, env.PATH] : [env.PATH];
  const PATH = [...new Set(paths.flatMap((path) => path?.split(delimiter) ?? []))].join(delimiter) || undefined;
  const next = { ...own, env: { ...env, ...Object.fromEntries(kept.map((name) => [name, bequest[name]])), PATH } };
  startRunner(next, own.installation.entry);
  if (kind === "mends") updateAccess(own, { fingerprint: fingerprintOf(own) });
  // What was dropped on purpose is not asked back. What a killed runner could not hand on, or a sandbox had set, is.
  if (bequest.PATH !== undefined && before.isSandboxed === isSandboxed(own))
    updateAccess(own, { names: [...new Set([...before.names, ...heldVariables(next)])] });
  for (const { id, failure } of heldInLine(own)) if (mayLackAccess(failure?.code)) recheckHold(own, id);
}

export async function inherit(host: Host, signal: AbortSignal): Promise<void> {
  const heirLock = await acquireLock(host, HEIR_LOCK, SECOND);
  if (!heirLock) return;
  const bequest = receiveBequest(host);
  let lock: Lock | undefined;
  try {
    updateRunner(host, { heirSummonedAt: 0 });
    wakeRunner(host);
    lock = await awaitVacancy(host, signal);
    if (!lock) return;
    database(host).transaction(() => {
      if (!isDismissed(host, signal)) startNext(host, bequest.variables());
    });
  } finally {
    bequest.close();
    heirLock.release();
    lock?.release();
  }
}
