import type { ErrorCode } from "../../host/error-codes.ts";
import type { Host } from "../../host/host.ts";
import { isHookEvent, mayHaveHooks } from "../../settings/hook-events.ts";
import { database } from "../database/database.ts";
import { type Checks, checksIn, inBrief, runsFor } from "./checks.ts";
import { recordEvent, recordRedTarget } from "./hook-events.ts";
import type { Lineage } from "./lineage.ts";

const OPEN_STATES = ["queued", "testing", "held"] as const;
/** `passed` ends a `check`, which is a submission that never lands. */
const END_STATES = ["landed", "passed", "failed", "conflict", "withdrawn", "error"] as const;
export const SUBMISSION_STATES = [...OPEN_STATES, ...END_STATES] as const;
export type OpenState = (typeof OPEN_STATES)[number];
export type EndState = (typeof END_STATES)[number];

export const PRIORITIES = ["high", "normal", "low"] as const;
export type Priority = (typeof PRIORITIES)[number];

export const outranks = (one: Priority, other: Priority): boolean =>
  PRIORITIES.indexOf(one) < PRIORITIES.indexOf(other);

export interface Approval {
  readonly by: string;
  readonly at: string;
}

export interface Failure {
  /** The step that failed. `null` when none did, as for a conflict. */
  readonly check: string | null;
  readonly summary: string;
  /** The files in conflict. */
  readonly paths: readonly string[];
  readonly code: ErrorCode;
  /** What to do next. */
  readonly hint: string;
}

export interface Waiting {
  readonly code:
    | "slot"
    | "conflict"
    | "ahead"
    | "search"
    | "cause"
    | "parent"
    | "regenerate"
    | "forge"
    | "held"
    | "needs_approval"
    | "paused"
    | "stopped";
  readonly message: string;
  /** The submissions that it waits for, and the paths in conflict. */
  readonly submissions?: readonly number[];
  readonly paths?: readonly string[];
}

/** The forge's checks that a request's last read found pending, and since when it has waited for any. */
export interface AwaitedChecks {
  /** Empty after a read that failed. */
  readonly names: readonly string[];
  readonly since: number;
}

export interface Submission {
  readonly id: number;
  readonly rigId: number;
  readonly kind: "land" | "check";
  readonly target: string;
  readonly item: string;
  readonly workspaceId: number | null;
  readonly head: string;
  readonly agent: string | null;
  /** The number of the forge's request that it lands. */
  readonly request: number | null;
  /** The label that queued it, which must stay on the request. */
  readonly label: string | null;
  /** What it waits for on the forge, in words. Meanwhile it is out of the line. */
  readonly awaiting: string | null;
  readonly awaitedChecks: AwaitedChecks | null;
  /** The profile and agent that submitted it, as one key. `null` from the command line. */
  readonly submitter: string | null;
  /** False when the submitter's role was below `maintainer`. */
  readonly mayChangePolicy: boolean;
  readonly adoptPolicy: boolean;
  /** A `check` that uses no cache and no earlier pass. */
  readonly fresh: boolean;
  readonly priority: Priority;
  /** It needs approval whatever paths it changes. */
  readonly isReviewed: boolean;
  readonly approval: Approval | null;
  /** The landed submission that it takes out again, and the landed one that has done so to it. */
  readonly reverts: number | null;
  readonly revertedBy: number | null;
  readonly lineage: Lineage;
  /** The names of the other items that land with it. */
  readonly includes: readonly string[];
  readonly state: OpenState | EndState;
  readonly commit: string | null;
  /** The target's commit before its own. `null` where that is the first parent of `commit`. */
  readonly landedOn: string | null;
  readonly generation: number | null;
  readonly failure: Failure | null;
  /** The trial that is judging it, or that decided it. */
  readonly trialId: number | null;
  /** The checks that were flaky in that trial. */
  readonly flaky: readonly string[];
  /** What that trial had to say beside its verdict. */
  readonly warnings: readonly string[];
  /** Its checks in that trial, once it has ended or is held. A list of submissions then need not read their trials. */
  readonly briefChecks: Checks | null;
  /** Why the queue has it wait, where that is more than for a slot. */
  readonly waiting: Waiting | null;
  /** Named after one of the lane's checks. `null` in the main lane, in none, and once it has ended. */
  readonly lane: string | null;
  readonly createdAt: number;
  readonly endedAt: number | null;
}

/** Such a submission is open, but in no queue, so it keeps no runner up. */
export const awaitsApproval = ({ state, failure, approval }: Submission): boolean =>
  state === "held" && failure?.code === "needs_approval" && approval === null;

export const submissionById = (host: Host, id: number): Submission | undefined =>
  database(host).get<Submission>("SELECT * FROM submissions WHERE id = ?", id);

export const openSubmissions = (host: Host, rigId: number): Submission[] =>
  database(host).all<Submission>(
    "SELECT * FROM submissions INDEXED BY openSubmissions WHERE rigId = ? AND endedAt IS NULL ORDER BY id",
    rigId,
  );

export const landedSubmission = (host: Host, rigId: number, target: string, head: string): Submission | undefined =>
  database(host).get<Submission>(
    `SELECT * FROM submissions INDEXED BY submissionsByHead
     WHERE head = ? AND rigId = ? AND target = ? AND state = 'landed' ORDER BY id DESC LIMIT 1`,
    head,
    rigId,
    target,
  );

export const lastLandedFrom = (host: Host, workspaceId: number): Submission | undefined =>
  database(host).get<Submission>(
    "SELECT * FROM submissions WHERE workspaceId = ? AND state = 'landed' ORDER BY id DESC LIMIT 1",
    workspaceId,
  );

export const lastSubmissionOf = (host: Host, workspaceId: number): Pick<Submission, "id" | "state"> | null =>
  database(host).get<Pick<Submission, "id" | "state">>(
    "SELECT id, state FROM submissions INDEXED BY submissionsByWorkspace WHERE workspaceId = ? ORDER BY id DESC LIMIT 1",
    workspaceId,
  ) ?? null;

/**
 * Of the item's later submissions to its target, the first that landed, or else the newest that was not withdrawn.
 * A `check` follows only a `check`.
 */
export const successorOf = (
  host: Host,
  { id, rigId, item, target, kind }: Submission,
): Pick<Submission, "id" | "state"> | null =>
  database(host).get<Pick<Submission, "id" | "state">>(
    `SELECT id, state FROM submissions INDEXED BY submissionsByItem
     WHERE rigId = ? AND item = ? AND id > ? AND target = ? AND kind IN ('land', ?) AND state != 'withdrawn'
     ORDER BY state = 'landed' DESC, iif(state = 'landed', id, -id) LIMIT 1`,
    rigId,
    item,
    id,
    target,
    kind,
  ) ?? null;

type Outline = Pick<Submission, "id" | "item" | "kind" | "state" | "trialId">;

/** In the order of `ids`. */
export const outlinesOf = (host: Host, ids: readonly number[]): Outline[] =>
  database(host).all<Outline>(
    `SELECT s.id, item, kind, state, trialId FROM json_each(?) AS given CROSS JOIN submissions s ON s.id = given.value
     ORDER BY given.key`,
    ids,
  );

export const lastLandedItem = (
  host: Host,
  { rigId, item, target }: Pick<Submission, "rigId" | "item" | "target">,
): Submission | undefined =>
  database(host).get<Submission>(
    `SELECT * FROM submissions INDEXED BY submissionsByItem
     WHERE rigId = ? AND item = ? AND target = ? AND state = 'landed' ORDER BY id DESC LIMIT 1`,
    rigId,
    item,
    target,
  );

/** The landings of any of these heads, the latest first. */
export const landedAmong = (host: Host, rigId: number, target: string, heads: Iterable<string>): Submission[] =>
  database(host).all<Submission>(
    `SELECT * FROM submissions INDEXED BY submissionsByHead
     WHERE head IN (SELECT value FROM json_each(?)) AND rigId = ? AND target = ? AND state = 'landed' ORDER BY id DESC`,
    [...heads],
    rigId,
    target,
  );

/** The last 20 landings of a workspace, or of an item that has none, the latest first. */
export const landingsOf = (
  host: Host,
  { rigId, item, target, workspaceId }: Pick<Submission, "rigId" | "item" | "target" | "workspaceId">,
): Submission[] =>
  database(host).all<Submission>(
    `SELECT * FROM submissions INDEXED BY submissionsByItem
     WHERE rigId = ? AND item = ? AND target = ? AND workspaceId IS ? AND state = 'landed'
     ORDER BY endOrder DESC, id DESC LIMIT 20`,
    rigId,
    item,
    target,
    workspaceId,
  );

/** A workspace's submissions to land on one target, the newest first. */
export const submittedFrom = (host: Host, workspaceId: number, target: string, afterId = 0): Submission[] =>
  database(host).all<Submission>(
    `SELECT * FROM submissions INDEXED BY submissionsByWorkspace
     WHERE workspaceId = ? AND target = ? AND id > ? AND kind = 'land' ORDER BY id DESC`,
    workspaceId,
    target,
    afterId,
  );

export const submissionByCommit = (host: Host, rigId: number, commit: string): Submission | undefined =>
  database(host).get<Submission>(
    `SELECT * FROM submissions INDEXED BY submissionsByCommit WHERE "commit" = ? AND rigId = ? ORDER BY id LIMIT 1`,
    commit,
    rigId,
  );

export const openChecks = (host: Host): Submission[] =>
  database(host).all<Submission>(
    "SELECT * FROM submissions INDEXED BY openSubmissions WHERE endedAt IS NULL AND kind != 'land' ORDER BY id",
  );

/** Oldest first. */
export const lastEnded = (host: Host, rigId: number, count: number): Submission[] =>
  database(host)
    .all<Submission>(
      `SELECT * FROM submissions INDEXED BY submissionsByEnd
       WHERE rigId = ? AND kind = 'land' AND endedAt IS NOT NULL ORDER BY endOrder DESC, id DESC LIMIT ?`,
      rigId,
      count,
    )
    .reverse();

export type NewSubmission = Pick<
  Submission,
  "rigId" | "kind" | "target" | "item" | "workspaceId" | "head" | "agent" | "adoptPolicy"
> &
  Partial<
    Pick<
      Submission,
      | "id"
      | "lineage"
      | "includes"
      | "mayChangePolicy"
      | "fresh"
      | "submitter"
      | "request"
      | "label"
      | "awaiting"
      | "priority"
      | "reverts"
      | "isReviewed"
      | "approval"
    >
  >;

/** A number for a submission that is still to come, so that its commit can be pinned first. */
export function reserveSubmissionId(host: Host): number {
  const store = database(host);
  return store.transaction(() => {
    const taken = store.get<{ seq: number }>("DELETE FROM sqlite_sequence WHERE name = 'submissions' RETURNING seq");
    const id = (taken?.seq ?? 0) + 1;
    store.run("INSERT INTO sqlite_sequence (name, seq) VALUES ('submissions', CAST(? AS INTEGER))", id);
    return id;
  });
}

export const insertSubmission = (host: Host, fields: NewSubmission): Submission =>
  database(host).insert<Submission>("submissions", { ...fields, createdAt: Date.now() });

export const isOpen = (state: Submission["state"]): state is OpenState => ["queued", "testing", "held"].includes(state);

export type Move = Pick<Submission, "state"> &
  Partial<Pick<Submission, "failure" | "waiting" | "lane" | "trialId" | "commit" | "landedOn" | "generation">> & {
    /** The target's tip, when the failure is that it is red. */
    readonly redAt?: string;
  };

export const isUndecided = (state: Submission["state"]): boolean => state === "queued" || state === "testing";

/** As `moveSubmission`, but no hook hears of it: for history that is written again. */
export function moveQuietly(host: Host, id: number, move: Move): boolean {
  const {
    state,
    failure = null,
    waiting = null,
    lane = null,
    trialId = null,
    commit = null,
    landedOn = null,
    generation = null,
  } = move;
  const sql = `UPDATE submissions SET state = ?, failure = ?, waiting = ?, lane = ?, trialId = coalesce(?, trialId),
    "commit" = ?, landedOn = ?, generation = ?, endedAt = ?, briefChecks = ?,
    endOrder = (SELECT coalesce(max(endOrder), 0) + 1 FROM submissions AS s WHERE s.rigId = submissions.rigId),
    (flaky, warnings) = (SELECT flaky, warnings FROM trials WHERE trials.id = coalesce(?, submissions.trialId))
    WHERE id = ? AND endedAt IS NULL`;
  const endedAt = isOpen(state) ? null : Date.now();
  const checks = isUndecided(state)
    ? null
    : inBrief(checksIn(runsFor(host, id, trialId ?? submissionById(host, id)?.trialId ?? null)));
  const values = [state, failure, waiting, lane, trialId, commit, landedOn, generation, endedAt, checks, trialId, id];
  return database(host).run(sql, ...values) > 0;
}

/** `wait`, `resume` and a new runner each put a held one back in line, so only a hold for another cause is news. */
const isNewHold = (host: Host, { id, failure }: Submission): boolean =>
  database(host).run(
    "UPDATE submissions SET announcedHold = ?1 WHERE id = ?2 AND announcedHold IS NOT ?1",
    failure?.code ?? "held",
    id,
  ) > 0;

/** Changes a submission that is still open, so that each ends once, and tells the hooks. Returns whether it was. */
export function moveSubmission(host: Host, id: number, move: Move): boolean {
  const { state: event, redAt } = move;
  if (!isHookEvent(event) || !mayHaveHooks(host)) return moveQuietly(host, id, move);
  return database(host).transaction(() => {
    if (!moveQuietly(host, id, move)) return false;
    const submission = submissionById(host, id) as Submission;
    const [{ kind, rigId, target }, details] = [submission, () => ({ submission })];
    if (kind !== "land") return true;
    if (event !== "held" || isNewHold(host, submission)) recordEvent(host, { rigId, event }, details);
    if (redAt) recordRedTarget(host, rigId, target, redAt, details);
    return true;
  });
}

/** For one that cannot be withdrawn while it is being pushed. */
export const markReplaced = (host: Host, id: number, by: number): void =>
  void database(host).run(
    "UPDATE submissions SET lineage = json_set(coalesce(lineage, '{}'), '$.replacedBy', CAST(? AS INTEGER)) WHERE id = ?",
    by,
    id,
  );

/** Writes nothing where it is so already, as for most submissions. */
export const setRegenerated = (host: Host, id: number, paths: readonly string[]): void =>
  void database(host).run(
    `UPDATE submissions SET lineage = json_set(coalesce(lineage, '{}'), '$.regenerated', json(?))
     WHERE id = ? AND coalesce(lineage ->> 'regenerated', '[]') != json(?)`,
    paths,
    id,
    paths,
  );

export const setAwaiting = (host: Host, id: number, awaiting: string | null): void =>
  database(host).update<Submission>("submissions", id, { awaiting });

export const setAwaitedChecks = (host: Host, id: number, awaitedChecks: AwaitedChecks | null): void =>
  database(host).update<Submission>("submissions", id, { awaitedChecks });

/** Ended submissions whose commit needs no pin: it landed, or was only checked, or ended before `before`. */
export const spentPins = (host: Host, rigId: number, before: number): number[] =>
  database(host)
    .all<{ id: number }>(
      `SELECT id FROM submissions INDEXED BY pinnedSubmissions WHERE pinned = 1 AND rigId = ? AND endedAt IS NOT NULL
       AND (endedAt < ? OR state = 'landed' OR kind != 'land') LIMIT 5000`,
      rigId,
      before,
    )
    .map(({ id }) => id);

export const markUnpinned = (host: Host, ids: readonly number[]): void =>
  void database(host).run("UPDATE submissions SET pinned = 0 WHERE id IN (SELECT value FROM json_each(?))", ids);

/** Open submissions to the same target that have the same head, or come from the same item. */
export const openRivals = (
  host: Host,
  { rigId, target, head, item }: Pick<Submission, "rigId" | "target" | "head" | "item">,
): Submission[] =>
  database(host).all<Submission>(
    `SELECT * FROM submissions INDEXED BY openSubmissions
     WHERE rigId = ? AND target = ? AND endedAt IS NULL AND kind = 'land' AND (head = ? OR item = ?)`,
    rigId,
    target,
    head,
    item,
  );

export const countOpen = (host: Host, rigId: number): number =>
  database(host).get<{ count: number }>(
    "SELECT count(*) AS count FROM submissions INDEXED BY openSubmissions WHERE rigId = ? AND endedAt IS NULL",
    rigId,
  )?.count ?? 0;

/** The submissions of any of these heads that a rewritten head has replaced. */
export const replacedAmong = (host: Host, rigId: number, target: string, heads: Iterable<string>): Submission[] =>
  database(host).all<Submission>(
    `SELECT * FROM submissions INDEXED BY submissionsByHead WHERE head IN (SELECT value FROM json_each(?))
     AND rigId = ? AND target = ? AND state = 'withdrawn' AND lineage ->> 'replacedBy' IS NOT NULL`,
    [...heads],
    rigId,
    target,
  );

/** The items that landed inside a submission. */
export const includedIn = (host: Host, { id, commit }: Submission): Submission[] =>
  database(host).all<Submission>(
    `SELECT * FROM submissions INDEXED BY submissionsByCommit WHERE "commit" = ? AND lineage ->> 'includedIn' = ?`,
    commit,
    id,
  );
