// The only module that names the SQLite binding. It has the API of `node:sqlite`, which can replace it.
import { backup, DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";

export type Connection = DatabaseSyncInstance;

export const connect = (path: string, busyTimeoutMs: number, readOnly = false): Connection =>
  new DatabaseSync(path, { timeout: busyTimeoutMs, readOnly });

/** Copies a database as it is at one moment, off this thread. In one step, or each write to it would start it anew. */
export async function snapshot(path: string, to: string): Promise<void> {
  const reader = connect(path, 5000, true);
  await backup(reader, to, { rate: 2 ** 31 - 1 }).finally(() => reader.close());
}

export const isCorrupt = (error: unknown): error is Error =>
  error instanceof Error && /malformed|not a database|unsupported file format/.test(error.message);

export const isBusy = (error: unknown): boolean =>
  error instanceof Error && /database is (locked|busy)/.test(error.message);
