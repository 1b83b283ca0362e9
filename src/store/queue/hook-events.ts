// The hooks' outbox. An event is written with what it tells of, and later becomes one delivery for each hook.
import type { Host } from "../../host/host.ts";
import { nodeCrypto } from "../../host/values/crypto.ts";
import { type HookEventName, mayHaveHooks } from "../../settings/hook-events.ts";
import { database } from "../database/database.ts";

export interface HookEvent {
  readonly id: number;
  /** The id that hooks see. A row's number would come again in another home, or after a rebuild. */
  readonly uuid: string;
  readonly rigId: number;
  /** Set while it is for a command on that workspace to deliver, and not for the runner. */
  readonly workspaceId: number | null;
  readonly event: HookEventName;
  /** The rest of the JSON, as things stood. A `submission` in it is still the store's record. */
  readonly details: object;
}

type NewEvent = Pick<HookEvent, "rigId" | "event"> & { readonly workspaceId?: number };

/** Call it in the transaction that makes it true. Without hooks it writes nothing. */
export function recordEvent(host: Host, event: NewEvent, details: () => object): void {
  if (!mayHaveHooks(host)) return;
  database(host).insert<HookEvent>("hookEvents", { ...event, uuid: nodeCrypto().randomUUID(), details: details() });
}

/** Once for a tip, however many submissions and audits find it red. */
export function recordRedTarget(host: Host, rigId: number, target: string, tip: string, details: () => object): void {
  const sql = `INSERT INTO redTargets (rigId, target, tip) SELECT id, ?, ? FROM rigs WHERE id = ?
    ON CONFLICT DO UPDATE SET tip = excluded.tip WHERE tip != excluded.tip`;
  if (mayHaveHooks(host) && database(host).run(sql, target, tip, rigId) > 0)
    recordEvent(host, { rigId, event: "target_red" }, details);
}

/** A workspace's, or with `null` the runner's. Oldest first. */
export const waitingEvents = (host: Host, workspaceId: number | null, limit: number): HookEvent[] =>
  database(host).all<HookEvent>(
    "SELECT * FROM hookEvents WHERE workspaceId IS ? ORDER BY id LIMIT ?",
    workspaceId,
    limit,
  );

export const dropEvent = (host: Host, id: number): void =>
  void database(host).run("DELETE FROM hookEvents WHERE id = ?", id);

/** Whether the runner has an event to deliver, now or later. */
export const owesHooks = (host: Host): boolean =>
  database(host).get(
    `SELECT 1 FROM hookEvents WHERE workspaceId IS NULL
     UNION ALL SELECT 1 FROM deliveries WHERE dueAt IS NOT NULL LIMIT 1`,
  ) !== undefined;

/** The event that a workspace's hooks have yet to take. It has at most one. */
export const eventOwedBy = (host: Host, workspaceId: number): HookEventName | undefined =>
  database(host).get<Pick<HookEvent, "event">>(
    `SELECT event FROM hookEvents WHERE workspaceId = ?1
     UNION ALL SELECT event FROM deliveries WHERE workspaceId = ?1 LIMIT 1`,
    workspaceId,
  )?.event;

export function dropEventOwedBy(host: Host, workspaceId: number): void {
  for (const table of ["hookEvents", "deliveries"])
    database(host).run(`DELETE FROM ${table} WHERE workspaceId = ?`, workspaceId);
}
