// How any process finds the one server of a home.
import type { Host } from "../../host/host.ts";
import { database, hasDatabase } from "../database/database.ts";
import { isLocked } from "./locks.ts";

/** Held by `slipway serve`. */
export const SERVE_LOCK = "serve";

export interface Server {
  readonly pid: number;
  readonly url: string;
  readonly port: number;
  /** Whether it has no terminal of its own, so that `slipway stop` ends it. */
  readonly background: boolean;
  /** Whether it has been asked to end. */
  readonly stopping: boolean;
}

/** For the holder of the lock. The record outlives it, and counts only while the lock is held. */
export const recordServer = (host: Host, { pid, url, port, background }: Omit<Server, "stopping">): void =>
  void database(host).run("REPLACE INTO server VALUES (1, ?, ?, ?, ?, 0)", pid, url, port, background);

export const runningServer = (host: Host): Server | undefined =>
  hasDatabase(host) && isLocked(host, SERVE_LOCK) ? database(host).get<Server>("SELECT * FROM server") : undefined;

export const askServerToStop = (host: Host, { pid }: Server): void =>
  void database(host).run("UPDATE server SET stopping = 1 WHERE pid = ?", pid);
