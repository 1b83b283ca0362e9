import type { Host } from "../../host/host.ts";
import { type Database, database } from "../database/database.ts";

/** `entry`: what is at a path. `listing`: also a folder's names and kinds. `below`: also all that is in it. */
export type ReadKind = "entry" | "listing" | "below";
export type TrackedRead = readonly [path: string, kind: ReadKind, fingerprint: string];

/** What a verdict of a graph rests on, beside its key. An absent field asks for nothing. */
export interface Basis {
  readonly reads?: readonly TrackedRead[];
  /** For a traced run that depends on the whole tree, the base and the submitted commits after all. */
  readonly whole?: { readonly tree: string; readonly why: string };
  /** The verdict of the toolchain step whose files it found. */
  readonly toolchain?: number;
  /** A name for the outputs of the checks that it needs. */
  readonly needs?: string;
  /** The folder that has what it read of those files, and what it left for others. */
  readonly kept?: string;
  /** The build caches that it ran over. Its output is only the difference from them. */
  readonly caches?: string;
  /** Absent when no check needed its files. */
  readonly output?: "none" | "kept";
}

/** How one run under a verdict key ended. */
export interface VerdictRecord {
  /** Orders the records, which the clock cannot. */
  readonly sequence: number;
  readonly key: string;
  readonly rigId: number;
  readonly target: string;
  readonly step: string;
  /** The one that it ran for. */
  readonly submissionId: number | null;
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
  readonly basis: Basis;
}

/** A traced check has one key for all trees. */
const LATEST = 32;

/** The latest ones, oldest first. */
export const verdictsFor = (host: Host, key: string): VerdictRecord[] =>
  database(host)
    .all<VerdictRecord>("SELECT * FROM verdicts WHERE key = ? ORDER BY sequence DESC LIMIT ?", key, LATEST)
    .reverse();

/** What the last call of `verdictsForEach` gave, by sequence. A record never changes, and its number is never used again. */
const lastRead = new WeakMap<Database, Map<number, VerdictRecord>>();

/** As `verdictsFor`, for the many keys of a graph, whose records are mostly those of the candidate before. */
export function verdictsForEach(host: Host, keys: readonly string[]): Map<string, VerdictRecord[]> {
  const store = database(host);
  const known = lastRead.get(store) ?? new Map<number, VerdictRecord>();
  const sql = `SELECT json_group_array(sequence) AS members FROM json_each(?) AS given CROSS JOIN verdicts
    WHERE sequence IN (SELECT sequence FROM verdicts WHERE key = given.value ORDER BY sequence DESC LIMIT ?)`;
  const sequences = store.get<{ members: number[] }>(sql, [...new Set(keys)], LATEST)?.members ?? [];
  const records = [
    ...sequences.flatMap((sequence) => known.get(sequence) ?? []),
    ...store.all<VerdictRecord>(
      "SELECT * FROM verdicts WHERE sequence IN (SELECT value FROM json_each(?))",
      sequences.filter((sequence) => !known.has(sequence)),
    ),
  ].sort((a, b) => a.sequence - b.sequence);
  lastRead.set(store, new Map(records.map((record) => [record.sequence, record])));
  const byKey = new Map(keys.map((key) => [key, [] as VerdictRecord[]]));
  for (const record of records) byKey.get(record.key)?.push(record);
  return byKey;
}

/** Under any key. */
export const lastPassOf = (host: Host, rigId: number, target: string, step: string): VerdictRecord | undefined =>
  database(host).get<VerdictRecord>(
    `SELECT * FROM verdicts WHERE rigId = ? AND target = ? AND step = ? AND verdict = 'passed'
     ORDER BY sequence DESC LIMIT 1`,
    rigId,
    target,
    step,
  );

export const recordVerdict = (host: Host, record: Omit<VerdictRecord, "sequence">): VerdictRecord =>
  database(host).insert<VerdictRecord>("verdicts", record);

/** Of each step, those up to a time, under any key. */
export const dropPasses = (host: Host, rigId: number, target: string, upTo: Readonly<Record<string, number>>): void =>
  void database(host).run(
    `DELETE FROM verdicts WHERE sequence IN (SELECT sequence FROM json_each(?) AS given CROSS JOIN verdicts
       WHERE rigId = ? AND target = ? AND step = given.key AND verdict = 'passed' AND at <= given.value)`,
    upTo,
    rigId,
    target,
  );

/** With a record go the earlier ones of its key, so no pass outlives the failure that ended it. */
export function dropVerdictsBefore(host: Host, time: number): void {
  const sql = `DELETE FROM verdicts WHERE sequence IN (SELECT earlier.sequence FROM verdicts old
    JOIN verdicts earlier ON earlier.key = old.key AND earlier.sequence <= old.sequence WHERE old.at < ?)`;
  database(host).run(sql, time);
}
