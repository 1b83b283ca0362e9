import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

export interface AuditRecord {
  readonly id: number;
  readonly at: number;
  /** `null` when the server did not bind. */
  readonly rig: string | null;
  readonly profile: string | null;
  readonly role: string | null;
  readonly agent: string | null;
  readonly tool: string;
  readonly details: Readonly<Record<string, unknown>>;
  /** `started` stays when the process died before the mutation ended. */
  readonly outcome: "started" | "done" | "refused" | "failed";
  readonly code: string | null;
  readonly message: string | null;
}

export type Ending = Pick<AuditRecord, "outcome" | "code" | "message">;

export interface AuditFilter {
  readonly rig?: string;
  readonly profile?: string;
  readonly agent?: string;
  readonly outcome?: string;
  readonly limit: number;
}

export const insertAuditRecord = (host: Host, record: Omit<AuditRecord, "id" | "at">): number =>
  database(host).insert<AuditRecord>("audit_log", { ...record, at: Date.now() }).id;

export const endAuditRecord = (host: Host, id: number, ending: Ending): void =>
  database(host).update<AuditRecord>("audit_log", id, ending);

/** The latest records that match, oldest first. */
export function auditRecords(host: Host, filter: AuditFilter): AuditRecord[] {
  const columns = (["rig", "profile", "agent", "outcome"] as const).filter((name) => filter[name] !== undefined);
  const where = ["1", ...columns.map((name) => `${name} = ?`)].join(" AND ");
  const values = columns.map((name) => filter[name] ?? null);
  const sql = `SELECT * FROM audit_log WHERE ${where} ORDER BY id DESC LIMIT ?`;
  return database(host)
    .all<AuditRecord>(sql, ...values, filter.limit)
    .reverse();
}
