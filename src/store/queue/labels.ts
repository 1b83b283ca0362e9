import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

/** What a watcher knows of the queueing label on one request. */
export interface LabelRecord {
  readonly rigId: number;
  readonly request: number;
  /** `on`: the head that the label authorises. Otherwise the request's head when the label came off. */
  readonly head: string;
  /** `leaving` is written before the label is taken off, so that a cut-off removal is finished, not queued anew. */
  readonly state: "on" | "leaving" | "off";
  readonly submissionId: number | null;
  /** The comment that says why it is leaving. */
  readonly note: string | null;
}

export const labelRecord = (host: Host, rigId: number, request: number): LabelRecord | undefined =>
  database(host).get<LabelRecord>("SELECT * FROM labels WHERE rigId = ? AND request = ?", rigId, request);

export const labelledRequests = (host: Host, rigId: number): number[] =>
  database(host)
    .all<LabelRecord>("SELECT request FROM labels WHERE rigId = ? AND state != 'off'", rigId)
    .map(({ request }) => request);

export function saveLabelRecord(host: Host, record: LabelRecord): LabelRecord {
  const { rigId, request, head, state, submissionId, note } = record;
  const sql = "REPLACE INTO labels (rigId, request, head, state, submissionId, note) VALUES (?, ?, ?, ?, ?, ?)";
  database(host).run(sql, rigId, request, head, state, submissionId, note);
  return record;
}

export const forgetLabel = (host: Host, rigId: number, request: number): void =>
  void database(host).run("DELETE FROM labels WHERE rigId = ? AND request = ?", rigId, request);
