import { join } from "node:path";
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import type { Submission } from "./submissions.ts";

export interface TrialRecord {
  readonly id: number;
  /** The last submission in the candidate, or the one whose failure it explains. */
  readonly submissionId: number;
  /** `target`: does the target fail too? `clash`: does the submission pass without some landed work? */
  readonly purpose: "candidate" | "target" | "clash" | "warm";
  /** How many submissions the candidate holds. */
  readonly size: number;
  /** Their ids in order, as JSON, for a candidate of the queue. */
  readonly members: string | null;
  readonly tree: string;
  readonly base: string;
  readonly executor: string;
  readonly confinement: string;
  /** The step that started last, and its log. */
  readonly step: string | null;
  readonly stepLog: string | null;
  readonly outcome: "passed" | "failed" | "refused" | "lost" | "cancelled" | null;
  /** `Run[]` and the timings, caches, flaky checks and warnings of a trial, as JSON. */
  readonly runs: string;
  readonly timings: string;
  readonly caches: string;
  readonly flaky: string;
  readonly warnings: string;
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

export const trialsOf = (host: Host, { id, trialId }: Submission): TrialRecord[] =>
  database(host).all<TrialRecord>("SELECT * FROM trials WHERE submissionId = ? OR id = ? ORDER BY id", id, trialId);

/** Ends the trials that a killed runner left open. */
export const loseOpenTrials = (host: Host): void =>
  void database(host).run("UPDATE trials SET outcome = 'lost', endedAt = ? WHERE endedAt IS NULL", Date.now());

/** Oldest first. */
export const lastTrials = (host: Host, rigId: number, count: number): TrialRecord[] =>
  database(host).all<TrialRecord>(
    `SELECT * FROM trials WHERE id IN (SELECT t.id FROM trials t JOIN submissions s ON s.id = submissionId
       WHERE rigId = ? ORDER BY t.id DESC LIMIT ?) ORDER BY id`,
    rigId,
    count,
  );
