// Where each rig's branch was last seen on the canonical, and whether it is red.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

export interface Redness {
  /** The tip that failed. */
  readonly commit: string;
  readonly checks: readonly { readonly name: string; readonly summary: string }[];
  /** The user has said since that the cause is gone, which no run has shown yet. */
  readonly resumed?: true;
}

export interface TipRecord {
  /** The rig's. */
  readonly id: number;
  readonly commit: string;
  readonly failure: Redness | null;
}

export const tipOf = (host: Host, rigId: number): TipRecord | undefined =>
  database(host).get<TipRecord>("SELECT * FROM tips WHERE id = ?", rigId);

/** `before` is what was recorded when the canonical was asked, so that a slow answer cannot undo a newer one. */
export function noteTip(host: Host, rigId: number, commit: string, before: string | undefined): void {
  if (commit === before) return;
  const sql = `INSERT INTO tips (id, "commit") SELECT id, ? FROM rigs WHERE id = ?
    ON CONFLICT DO UPDATE SET "commit" = excluded."commit" WHERE "commit" IS ?`;
  database(host).run(sql, commit, rigId, before ?? null);
}

/** What lands has passed every check, so the branch is red no longer. */
export const noteLandedTip = (host: Host, rigId: number, commit: string): void =>
  void database(host).run(`REPLACE INTO tips (id, "commit") VALUES (?, ?)`, rigId, commit);

export function doubtRedness(host: Host, rigId: number): void {
  const failure = tipOf(host, rigId)?.failure;
  if (failure) setRedness(host, rigId, { ...failure, resumed: true });
}

export const setRedness = (host: Host, rigId: number, failure: Redness | null): void =>
  database(host).update<TipRecord>("tips", rigId, { failure });
