// The submissions that are in a queue, and their way back into it.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import { type QueueMessage, tellQueue } from "./messages.ts";
import { outranks, PRIORITIES, type Submission } from "./submissions.ts";

const IN_QUEUE = `endedAt IS NULL AND kind = 'land'
  AND NOT (state = 'held' AND failure ->> 'code' IS 'needs_approval' AND approval IS NULL)`;

/** The submissions that wait to land on one target, oldest first. */
export const queuedFor = (host: Host, rigId: number, target: string): Submission[] =>
  database(host).all<Submission>(
    `SELECT * FROM submissions INDEXED BY openSubmissions
     WHERE rigId = ? AND target = ? AND ${IN_QUEUE} ORDER BY id`,
    rigId,
    target,
  );

export interface QueueSummary {
  readonly rigId: number;
  readonly target: string;
  readonly paused: boolean;
  /** Changes whenever the queue's members do. */
  readonly version: string;
  readonly hasMessages: boolean;
}

export const queueSummaries = (host: Host): QueueSummary[] =>
  database(host).all<QueueSummary>(
    `SELECT rigId, target, paused, concat_ws(':', paused, count(*), max(s.id), sum(s.id)) AS version,
       EXISTS (SELECT 1 FROM messages m WHERE m.rigId = s.rigId AND m.target = s.target) AS hasMessages
     FROM submissions s INDEXED BY openSubmissions JOIN rigs ON rigs.id = rigId
     WHERE ${IN_QUEUE} GROUP BY rigId, target`,
  );

/** Those of them that have not ended and are not held. */
export const stillInLine = (host: Host, ids: readonly number[]): number[] =>
  database(host)
    .all<{ id: number }>(
      "SELECT id FROM submissions WHERE id IN (SELECT value FROM json_each(?)) AND endedAt IS NULL AND state != 'held'",
      ids,
    )
    .map(({ id }) => id);

/** By priority and age, as if the queue made no exception. */
export const countAhead = (host: Host, { id, rigId, target, priority }: Submission): number =>
  database(host).get<{ count: number }>(
    `SELECT count(*) AS count FROM submissions INDEXED BY openSubmissions
     WHERE rigId = ? AND target = ? AND ${IN_QUEUE}
     AND (priority IN (SELECT value FROM json_each(?)) OR (priority = ? AND id < ?))`,
    rigId,
    target,
    PRIORITIES.filter((other) => outranks(other, priority)),
    priority,
    id,
  )?.count ?? 0;

/** Puts held submissions back in the line, so that a waiter gets the runner's next word and not its last. */
function release(host: Host, column: "id" | "rigId", value: number, kind: QueueMessage["kind"]): number {
  return database(host).transaction(() => {
    const released = database(host).all<Pick<Submission, "id" | "rigId" | "target">>(
      `UPDATE submissions SET state = 'queued', failure = NULL
       WHERE ${column} = ? AND ${IN_QUEUE} AND state = 'held' RETURNING id, rigId, target`,
      value,
    );
    for (const { id, rigId, target } of released) tellQueue(host, rigId, target, { kind, submissionId: id });
    return released.length;
  });
}

/** The held submissions of every rig. */
export const heldInLine = (host: Host): Submission[] =>
  database(host).all<Submission>(
    `SELECT * FROM submissions INDEXED BY openSubmissions WHERE ${IN_QUEUE} AND state = 'held'`,
  );

/** Asks the runner whether a hold still stands. */
export const recheckHold = (host: Host, id: number): void => void release(host, "id", id, "look");

/** Asks the runner to forget why a rig's submissions are held. */
export const resumeHeld = (host: Host, rigId: number): number => release(host, "rigId", rigId, "resume");

/** No run outlives its runner. */
export const requeueTesting = (host: Host): void =>
  void database(host).run(
    "UPDATE submissions INDEXED BY openSubmissions SET state = 'queued' WHERE endedAt IS NULL AND state = 'testing'",
  );
