import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

/** How one run under a verdict key ended. */
export interface VerdictRecord {
  /** Orders the records, which the clock cannot. */
  readonly sequence: number;
  readonly key: string;
  readonly base: string;
  /** The submitted commits. */
  readonly heads: string;
  /** `unreached`: the toolchain step failed before it. */
  readonly verdict: "passed" | "failed" | "unreached";
  /** Whether it ran with the policy's caches left out. */
  readonly fresh: boolean;
  /** Only for how long it is kept. */
  readonly at: number;
  readonly log: string | null;
  /** Those of its trial. */
  readonly warnings: readonly string[];
}

/** Oldest first. */
export const verdictsFor = (host: Host, key: string): VerdictRecord[] =>
  database(host).all<VerdictRecord>("SELECT * FROM verdicts WHERE key = ? ORDER BY sequence", key);

export function recordVerdict(host: Host, record: Omit<VerdictRecord, "sequence" | "at">): void {
  const { key, base, heads, verdict, fresh, log, warnings } = record;
  const sql = "INSERT INTO verdicts VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)";
  database(host).run(sql, key, base, heads, verdict, fresh, Date.now(), log, warnings);
}

/** With a record go the earlier ones of its key, so no pass outlives the failure that ended it. */
export function dropVerdictsBefore(host: Host, time: number): void {
  const sql = `DELETE FROM verdicts WHERE sequence IN (SELECT earlier.sequence FROM verdicts old
    JOIN verdicts earlier ON earlier.key = old.key AND earlier.sequence <= old.sequence WHERE old.at < ?)`;
  database(host).run(sql, time);
}
