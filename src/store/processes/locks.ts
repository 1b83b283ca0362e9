// A lock is an exclusive transaction on an empty SQLite file, so the operating system releases it on any exit.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fault } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { MINUTE } from "../../host/values/duration.ts";
import { type Connection, connect, isBusy } from "../database/sqlite.ts";

export interface Lock {
  release(): void;
}

const PATIENCE_MS = 30 * MINUTE;

export const lockFile = (host: Host, name: string): string => join(host.paths.locks, `${name}.lock`);

function attempt(path: string, sql: string): Connection | undefined {
  const connection = connect(path, 0);
  try {
    connection.exec(sql);
    return connection;
  } catch (error) {
    connection.close();
    if (isBusy(error)) return undefined;
    throw error;
  }
}

/** Waits up to `patienceMs`. Locks are not re-entrant: they exclude other tasks of the same process too. */
export async function acquireLock(host: Host, name: string, patienceMs: number): Promise<Lock | undefined> {
  makeFolder(host.paths.locks);
  const deadline = performance.now() + patienceMs;
  for (let pause = 2; ; pause = Math.min(pause * 1.5, 50)) {
    const connection = attempt(lockFile(host, name), "PRAGMA journal_mode = MEMORY; BEGIN EXCLUSIVE");
    if (connection) return { release: () => connection.close() };
    if (performance.now() >= deadline) return undefined;
    await sleep(pause * (0.5 + Math.random()));
  }
}

export async function withLock<T>(host: Host, name: string, body: () => Promise<T>): Promise<T> {
  const lock = await acquireLock(host, name, PATIENCE_MS);
  if (!lock) {
    throw fault(
      "busy",
      `Another Slipway command has held the lock "${name}" for 30 minutes.`,
      "End it, and try again.",
    );
  }
  try {
    return await body();
  } finally {
    lock.release();
  }
}

/** Probes by reading, so two probes never mistake each other for the holder. */
export function isLocked(host: Host, name: string): boolean {
  if (!existsSync(lockFile(host, name))) return false;
  const connection = attempt(lockFile(host, name), "SELECT count(*) FROM sqlite_schema");
  connection?.close();
  return connection === undefined;
}
