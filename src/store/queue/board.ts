// A rig's submissions by what they need: a person, time to run, or their turn.
import type { Host } from "../../host/host.ts";
import { DAY } from "../../host/values/duration.ts";
import { database } from "../database/database.ts";
import type { Submission } from "./submissions.ts";

const OPEN = "SELECT id FROM submissions INDEXED BY openSubmissions WHERE rigId = ?1 AND endedAt IS NULL";
const NEEDS_APPROVAL = "(state = 'held' AND failure ->> 'code' IS 'needs_approval')";
/** Holds on a whole target that no retry ends. */
const IS_BLOCKED = `(state = 'held'
  AND ifnull(failure ->> 'code', '') IN ('target_policy_invalid', 'canonical_rewound', 'tree_differs'))`;
const IS_RUNNING = "(state = 'testing' AND waiting IS NULL AND (SELECT stoppedAt FROM runner) IS NULL)";

/** Work without a workspace has nothing to say that it was given up, so its failure counts for this long. */
const UNMENDED_MS = DAY;

/** Failures that only withdrawn work has followed to their target, if any. A change repairs its own tasks. */
const UNMENDED = `SELECT id FROM submissions s WHERE id IN (
    SELECT max(id) FROM submissions INDEXED BY submissionsByWorkspace
    WHERE workspaceId IN (SELECT id FROM workspaces WHERE rigId = ?1) AND kind = 'land' AND state != 'withdrawn'
    GROUP BY workspaceId, target
    UNION SELECT id FROM submissions INDEXED BY submissionsByRig
    WHERE rigId = ?1 AND kind = 'land' AND endedAt > unixepoch() * 1000 - ${UNMENDED_MS} AND workspaceId IS NULL)
  AND state IN ('failed', 'conflict', 'error')
  AND target NOT IN (SELECT branch FROM changes WHERE rigId = ?1)
  AND NOT EXISTS (SELECT 1 FROM submissions INDEXED BY submissionsByItem
    WHERE rigId = ?1 AND item = s.item AND id > s.id AND kind = 'land' AND target = s.target AND state != 'withdrawn')`;

const BY_PRIORITY = "priority = 'high' DESC, priority = 'low', id";

const PARTS = {
  approvals: { ids: `${OPEN} AND ${NEEDS_APPROVAL}`, order: BY_PRIORITY },
  blocked: { ids: `${OPEN} AND ${IS_BLOCKED}`, order: BY_PRIORITY },
  unmended: { ids: UNMENDED, order: "id DESC" },
  running: { ids: `${OPEN} AND ${IS_RUNNING}`, order: BY_PRIORITY },
  waiting: { ids: `${OPEN} AND NOT ${NEEDS_APPROVAL} AND NOT ${IS_BLOCKED} AND NOT ${IS_RUNNING}`, order: BY_PRIORITY },
};

export type BoardPart = keyof typeof PARTS;

export const countIn = (host: Host, rigId: number, part: BoardPart): number =>
  database(host).get<{ count: number }>(`SELECT count(*) AS count FROM (${PARTS[part].ids})`, rigId)?.count ?? 0;

export const firstIn = (host: Host, rigId: number, part: BoardPart, limit: number): Submission[] =>
  database(host).all<Submission>(
    `SELECT * FROM submissions WHERE id IN (${PARTS[part].ids}) ORDER BY ${PARTS[part].order} LIMIT ?2`,
    rigId,
    limit,
  );

/** The submissions to land that were made last, in any rig. */
export const newestSubmissions = (host: Host, limit: number): Submission[] =>
  database(host).all<Submission>("SELECT * FROM submissions WHERE kind = 'land' ORDER BY id DESC LIMIT ?", limit);
