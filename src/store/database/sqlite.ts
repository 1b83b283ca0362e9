// The only module that names the SQLite binding. It has the API of `node:sqlite`, which can replace it.
import { DatabaseSync, type DatabaseSyncInstance } from "@photostructure/sqlite";

export type Connection = DatabaseSyncInstance;

export const connect = (path: string, busyTimeoutMs: number, readOnly = false): Connection =>
  new DatabaseSync(path, { timeout: busyTimeoutMs, readOnly });

export const isCorrupt = (error: unknown): error is Error =>
  error instanceof Error && /malformed|not a database|unsupported file format/.test(error.message);

export const isBusy = (error: unknown): boolean =>
  error instanceof Error && /database is (locked|busy)/.test(error.message);
