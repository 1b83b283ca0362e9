// `landing.audit`: when a rig's branch was last checked afresh, and what came of it.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

/** By step: when an audit last took its passes away. */
export type Revoked = Readonly<Record<string, number>>;

export interface TargetAudit {
  /** The rig's. */
  readonly id: number;
  /** The rig's head and generation when its policy was last read. */
  readonly seen: string;
  /** `null` when that policy asks for no audit. */
  readonly everyMs: number | null;
  /** The end of the last audit, or the time at which the key was first seen. */
  readonly since: number;
  readonly endedAt: number | null;
  /** When a try last gave no verdict. */
  readonly faultedAt: number | null;
  /** The checks that failed the last audit, and have not passed since. */
  readonly failure: {
    readonly checks: readonly string[];
    readonly commit: string;
    readonly log: string | null;
  } | null;
  /** Kept for workers, which have passes and caches of their own. */
  readonly revoked: Revoked | null;
}

export const targetAuditOf = (host: Host, rigId: number): TargetAudit | undefined =>
  database(host).get<TargetAudit>("SELECT * FROM targetAudits WHERE id = ?", rigId);

export const updateTargetAudit = (host: Host, rigId: number, fields: Partial<TargetAudit>): void =>
  database(host).update<TargetAudit>("targetAudits", rigId, fields);

/** A key that is new starts the clock. */
export const noteAuditKey = (host: Host, rigId: number, seen: string, everyMs: number | null): void =>
  void database(host).run(
    `INSERT INTO targetAudits (id, seen, everyMs, since) SELECT id, ?, ?, ? FROM rigs WHERE id = ?
     ON CONFLICT DO UPDATE SET seen = excluded.seen, everyMs = excluded.everyMs,
       since = CASE WHEN everyMs IS NULL THEN excluded.since ELSE since END`,
    seen,
    everyMs,
    Date.now(),
    rigId,
  );

/** Whether a submission, a `check` or a `warm` of any rig needs the gate now. */
export const isGateWanted = (host: Host): boolean =>
  database(host).get(
    `SELECT 1 FROM submissions INDEXED BY openSubmissions JOIN rigs ON rigs.id = rigId
     WHERE endedAt IS NULL AND state != 'held' AND awaiting IS NULL AND (kind != 'land' OR NOT paused)
     UNION ALL SELECT 1 FROM warmUps WHERE endedAt IS NULL LIMIT 1`,
  ) !== undefined;
