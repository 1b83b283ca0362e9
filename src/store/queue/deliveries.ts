// One event for one hook. The row goes once the hook has taken it.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import type { HookEvent } from "./hook-events.ts";

export interface Delivery extends Omit<HookEvent, "details"> {
  /** The hook's key, and those of all that the settings had at the time. */
  readonly hook: string;
  readonly knownHooks: readonly string[];
  /** The same bytes at each try. */
  readonly body: string;
  readonly failures: number;
  /** When the runner tries next. `null` if it does not: the delivery is a workspace's, or is given up. */
  readonly dueAt: number | null;
  readonly problem: string | null;
  readonly failedAt: number | null;
}

const GIVEN_UP = "workspaceId IS NULL AND dueAt IS NULL";

export const insertDelivery = (host: Host, fields: Omit<Delivery, "id" | "failures" | "problem" | "failedAt">): void =>
  void database(host).insert<Delivery>("deliveries", fields);

export const updateDelivery = (host: Host, id: number, fields: Partial<Delivery>): void =>
  database(host).update<Delivery>("deliveries", id, fields);

export const dropDelivery = (host: Host, id: number): void =>
  void database(host).run("DELETE FROM deliveries WHERE id = ?", id);

/** A time further ahead than `longestMs` tells of a clock that was set back. */
export const nextDelivery = (host: Host, hook: string, longestMs: number): Delivery | undefined =>
  database(host).get<Delivery>(
    "SELECT * FROM deliveries WHERE hook = ?1 AND (dueAt <= ?2 OR dueAt > ?2 + ?3) ORDER BY id LIMIT 1",
    hook,
    Date.now(),
    longestMs,
  );

export const deliveriesOwedBy = (host: Host, workspaceId: number): Delivery[] =>
  database(host).all<Delivery>("SELECT * FROM deliveries WHERE workspaceId = ? ORDER BY id", workspaceId);

/** Those whose hook is none of these. */
export const strayDeliveries = (host: Host, hooks: readonly string[]): Delivery[] =>
  database(host).all<Delivery>(
    "SELECT * FROM deliveries WHERE hook NOT IN (SELECT value FROM json_each(?)) ORDER BY id",
    hooks,
  );

export const hasDelivery = (host: Host, uuid: string, hook: string): boolean =>
  database(host).get(
    "SELECT 1 FROM deliveries INDEXED BY deliveriesByEvent WHERE uuid = ? AND hook = ?",
    uuid,
    hook,
  ) !== undefined;

export const dropGivenUp = (host: Host, hook: string, before = Number.MAX_SAFE_INTEGER): void =>
  void database(host).run(`DELETE FROM deliveries WHERE hook = ? AND ${GIVEN_UP} AND failedAt < ?`, hook, before);

export interface HookFailures extends Pick<Delivery, "hook" | "event"> {
  /** The latest, with the item that its workspace's event is about. */
  readonly problem: string;
  readonly item: string | null;
  /** How many events have failed and are still owed, and how many are given up. */
  readonly owed: number;
  readonly givenUp: number;
}

/** For each hook, in one rig or in all. What was given up before `since` is left out. */
export const hookFailures = (host: Host, rigId: number | null, since: number): HookFailures[] =>
  database(host).all<HookFailures>(
    `SELECT hook, event, problem, max(failedAt), (SELECT item FROM workspaces WHERE id = workspaceId) AS item,
       sum(NOT (${GIVEN_UP})) AS owed, sum(${GIVEN_UP}) AS givenUp
     FROM deliveries WHERE problem IS NOT NULL AND rigId = coalesce(?, rigId) AND (failedAt >= ? OR NOT (${GIVEN_UP}))
     GROUP BY hook`,
    rigId,
    since,
  );
