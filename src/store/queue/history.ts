// Reading many of a rig's submissions and trials at once.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import type { Submission } from "./submissions.ts";

export interface SubmissionFilter {
  readonly kinds: readonly Submission["kind"][];
  readonly states: readonly Submission["state"][];
  readonly item?: string;
  readonly agent?: string;
  /** Only lower numbers. */
  readonly before?: number;
}

export interface Searchable extends Pick<Submission, "id" | "item" | "agent" | "head" | "commit"> {
  readonly check: string | null;
  readonly summary: string | null;
}

/** Newest first. The inner query gives the order from an index alone, so no more rows are read than are asked for. */
export const searchableSubmissions = (host: Host, rigId: number, filter: SubmissionFilter, limit: number) =>
  database(host).all<Searchable>(
    `SELECT id, item, agent, head, "commit", failure ->> 'check' AS "check", failure ->> 'summary' AS summary
     FROM submissions NOT INDEXED
     WHERE id IN (SELECT id FROM submissions INDEXED BY submissionsByRig
         WHERE rigId = ? AND kind IN (SELECT value FROM json_each(?)) AND id < ?)
       AND state IN (SELECT value FROM json_each(?)) AND item = coalesce(?, item) AND agent IS coalesce(?, agent)
     ORDER BY id DESC LIMIT ?`,
    rigId,
    filter.kinds,
    filter.before ?? Number.MAX_SAFE_INTEGER,
    filter.states,
    filter.item ?? null,
    filter.agent ?? null,
    limit,
  );

export interface Ending extends Pick<Submission, "state" | "createdAt"> {
  readonly endedAt: number;
  readonly includedIn: number | null;
}

/** The submissions to land that have ended since a time. */
export const endingsSince = (host: Host, rigId: number, since: number): Ending[] =>
  database(host).all<Ending>(
    `SELECT state, createdAt, endedAt, lineage ->> 'includedIn' AS includedIn
     FROM submissions INDEXED BY submissionsByRig WHERE rigId = ? AND kind = 'land' AND endedAt >= ?`,
    rigId,
    since,
  );

export const trialsEndedSince = (host: Host, rigId: number, since: number): number[] =>
  database(host)
    .all<{ id: number }>("SELECT id FROM trials INDEXED BY trialsByEnd WHERE rigId = ? AND endedAt >= ?", rigId, since)
    .map(({ id }) => id);
