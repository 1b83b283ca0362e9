import { join } from "node:path";
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import type { Submission } from "./submissions.ts";

export interface Run {
  /** A check's name, or "toolchain". */
  readonly step: string;
  /** `skipped`: a toolchain step that exact hits made needless. It has no log. */
  readonly verdict: "passed" | "failed" | "lost" | "cancelled" | "skipped";
  readonly durationMs: number;
  readonly log: string | null;
  /** The file that has what it changed in tracked files outside its `writes`. */
  readonly patch?: string;
  /** It or an earlier run made such a change. Whether that may stand depends on the target, so no pass is kept. */
  readonly followsRewrite?: boolean;
}

export interface RecordedRun extends Omit<Run, "verdict"> {
  readonly verdict: Run["verdict"] | "reused";
  /** Why it ran, or whose pass it reused. */
  readonly reason?: string;
  /** The submission that a reused pass ran for. */
  readonly from?: number;
}

/** What one `[[checkout.cache]]` gave a trial. */
export interface CacheUse {
  readonly paths: readonly string[];
  /** `partial`: the newest cache of the same paths, under another key. */
  readonly hit: "exact" | "partial" | "miss";
  readonly note?: string;
}

export interface TrialRecord {
  readonly id: number;
  readonly rigId: number;
  /** The last submission in the candidate, or the one whose failure it explains. `warm` and `audit` have none. */
  readonly submissionId: number | null;
  /** `target`: does the target fail too? `clash`: does the submission pass without some landed work? */
  readonly purpose: "candidate" | "target" | "clash" | "warm" | "audit";
  /** How many submissions the candidate holds. */
  readonly size: number;
  /** Their ids in order, for a candidate of the queue. */
  readonly members: readonly number[] | null;
  readonly tree: string;
  readonly base: string;
  readonly executor: string;
  readonly confinement: string;
  /** The step that started last, and its log. */
  readonly step: string | null;
  readonly stepLog: string | null;
  readonly outcome: "passed" | "failed" | "refused" | "lost" | "cancelled" | null;
  readonly runs: readonly RecordedRun[];
  readonly timings: Readonly<Record<string, number>>;
  readonly caches: readonly CacheUse[];
  readonly flaky: readonly string[];
  readonly warnings: readonly string[];
  readonly startedAt: number;
  readonly endedAt: number | null;
}

export const trialLogs = (host: Host): string => join(host.paths.logs, "trials");

export const insertTrial = (host: Host, fields: Partial<TrialRecord>): TrialRecord =>
  database(host).insert<TrialRecord>("trials", { ...fields, startedAt: Date.now() });

export const updateTrial = (host: Host, id: number, fields: Partial<TrialRecord>): void =>
  database(host).update<TrialRecord>("trials", id, fields);

export const trialById = (host: Host, id: number): TrialRecord | undefined =>
  database(host).get<TrialRecord>("SELECT * FROM trials WHERE id = ?", id);

export function setMembers(host: Host, id: number, members: readonly number[]): void {
  database(host).transaction(() => {
    updateTrial(host, id, { members });
    const sql = "INSERT INTO trialMembers SELECT id, ? FROM submissions WHERE id IN (SELECT value FROM json_each(?))";
    database(host).run(sql, id, members);
  });
}

/** Every candidate that held a submission, and the trials that looked into its failure. */
export const trialsOf = (host: Host, { id, trialId }: Submission): TrialRecord[] =>
  database(host).all<TrialRecord>(
    `SELECT * FROM trials WHERE id IN (SELECT id FROM trials WHERE submissionId = ?1
       UNION SELECT trialId FROM trialMembers WHERE submissionId = ?1 UNION SELECT ?2) ORDER BY id`,
    id,
    trialId,
  );

/** The trials of the target itself at one commit that have ended since a time, oldest first. */
export const probesSince = (host: Host, rigId: number, tip: string, since: number): TrialRecord[] =>
  database(host).all<TrialRecord>(
    "SELECT * FROM trials WHERE rigId = ? AND purpose = 'target' AND base = ? AND endedAt BETWEEN ? AND ? ORDER BY endedAt, id",
    rigId,
    tip,
    since,
    Date.now(),
  );

/** The trees that passed with no other unlanded work than that of these submissions. */
export const treesPassedBy = (host: Host, ids: readonly number[]): string[] =>
  database(host)
    .all<Pick<TrialRecord, "tree" | "members">>(
      `SELECT tree, members FROM trials
       WHERE submissionId IN (SELECT value FROM json_each(?)) AND purpose = 'candidate' AND outcome = 'passed'`,
      ids,
    )
    .flatMap(({ tree, members }) => (members?.every((id) => ids.includes(id)) ? [tree] : []));

/** Ends the trials that a killed runner left open. */
export const loseOpenTrials = (host: Host): void =>
  void database(host).run("UPDATE trials SET outcome = 'lost', endedAt = ? WHERE endedAt IS NULL", Date.now());

export const trialsOnTree = (host: Host, submissionIds: readonly number[], tree: string): TrialRecord[] =>
  database(host).all<TrialRecord>(
    "SELECT * FROM trials WHERE submissionId IN (SELECT value FROM json_each(?)) AND tree = ?",
    submissionIds,
    tree,
  );

/** With any older one that is still running. Oldest first. */
export const lastTrials = (host: Host, rigId: number, count: number): TrialRecord[] =>
  database(host).all<TrialRecord>(
    `SELECT * FROM trials WHERE id IN (SELECT id FROM trials INDEXED BY openTrials WHERE rigId = ?1 AND endedAt IS NULL
       UNION SELECT id FROM (SELECT id FROM trials WHERE rigId = ?1 ORDER BY id DESC LIMIT ?2)) ORDER BY id`,
    rigId,
    count,
  );
