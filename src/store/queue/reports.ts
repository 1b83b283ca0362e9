// The outbox for forges. A submission's row holds what its request was last told, and what differs is due.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import { NEWS, REPORT_DUE } from "../database/format-1/gate.ts";
import type { Submission } from "./submissions.ts";

export interface Report extends Submission {
  readonly request: number;
  /** The state to tell. `testing` is told as `queued`, since a submission may pass between the two many times. */
  readonly news: Exclude<Submission["state"], "testing">;
  /** The news that was last told in full. */
  readonly told: Report["news"] | null;
  /** The news that the head's status shows. `passed` is the success that goes ahead of a push. */
  readonly toldStatus: Report["news"] | null;
  /** Why the last attempt failed. */
  readonly reportError: string | null;
}

const REPORTS = `SELECT *, ${NEWS} AS news FROM submissions`;

/** Oldest first. */
export const dueReports = (host: Host): Report[] =>
  database(host).all<Report>(`${REPORTS} INDEXED BY dueReports WHERE ${REPORT_DUE} ORDER BY id`);

export const reportById = (host: Host, id: number): Report | undefined =>
  database(host).get<Report>(`${REPORTS} WHERE id = ? AND request IS NOT NULL`, id);

export const updateReport = (
  host: Host,
  id: number,
  fields: Partial<Pick<Report, "told" | "toldStatus" | "reportError">>,
): void => database(host).update<Report>("submissions", id, fields);

/** Whether a newer submission speaks for the same commit. */
export const hasNewerOfHead = (host: Host, { id, rigId, head }: Submission): boolean =>
  database(host).get(
    "SELECT 1 FROM submissions INDEXED BY submissionsByHead WHERE head = ? AND rigId = ? AND id > ? AND request IS NOT NULL",
    head,
    rigId,
    id,
  ) !== undefined;

/** Whether a newer submission of the same request has a verdict of its own to show. */
export const hasNewerVerdict = (host: Host, { id, rigId, request }: Report): boolean =>
  database(host).get(
    `SELECT 1 FROM submissions INDEXED BY submissionsByRequest
     WHERE rigId = ? AND request = ? AND id > ? AND endedAt IS NOT NULL AND state != 'withdrawn'`,
    rigId,
    request,
    id,
  ) !== undefined;

export const lastOfRequest = (host: Host, rigId: number, request: number): Submission | undefined =>
  database(host).get<Submission>(
    "SELECT * FROM submissions INDEXED BY submissionsByRequest WHERE rigId = ? AND request = ? ORDER BY id DESC LIMIT 1",
    rigId,
    request,
  );

/** The landings of the requests that a rig's workspaces have proposed. */
export const landedProposals = (host: Host, rigId: number, target: string): Submission[] =>
  database(host).all<Submission>(
    `SELECT s.* FROM workspaces w JOIN submissions s ON s.rigId = w.rigId AND s.request = w.request
     WHERE w.rigId = ? AND w.request IS NOT NULL AND s.target = ? AND s.state = 'landed'`,
    rigId,
    target,
  );
