// Texts that change when records do, so that a watcher can tell what to read again.
import type { Host } from "../../host/host.ts";
import { database } from "./database.ts";

export const rigVersions = (host: Host): { name: string; version: string }[] =>
  database(host).all(
    `SELECT name, json_array(id, head, paused, generation, (SELECT stoppedAt FROM runner),
       (SELECT concat_ws(':', "commit", failure) FROM tips WHERE id = rigs.id),
       (SELECT failure FROM targetAudits WHERE id = rigs.id),
       (SELECT group_concat(concat_ws(':', id, state, path)) FROM workspaces WHERE rigId = rigs.id),
       (SELECT max(endOrder) FROM submissions WHERE rigId = rigs.id),
       (SELECT group_concat(concat_ws(':', id, state, trialId, awaiting, failure, waiting, priority, approval))
        FROM submissions INDEXED BY openSubmissions WHERE rigId = rigs.id AND endedAt IS NULL),
       (SELECT group_concat(concat_ws(':', t.id, step, members)) FROM trials t INDEXED BY openTrials
        WHERE t.endedAt IS NULL AND t.rigId = rigs.id)
     ) AS version FROM rigs`,
  );

export const projectVersions = (host: Host): { id: string; slug: string; version: string }[] =>
  database(host).all(
    `SELECT id, slug, json_array(name, status, url, rigId, seed,
       (SELECT generation FROM rigs WHERE rigs.id = rigId),
       (SELECT concat_ws(':', count(*), count(endedAt), sum(status = 'building'), max(endedAt))
        FROM releases WHERE projectId = projects.id)
     ) AS version FROM projects`,
  );

/** The open changes, and the newest: those may have begun and ended between two looks. */
export const changeVersions = (host: Host): { rig: string; id: number; version: string }[] =>
  database(host).all(
    `SELECT rigs.name AS rig, changes.id, json_array(state, title, agentCalls, failure,
       stoppedFor, offer, forgeWait, revision, previewBuild, isCancelling,
       (SELECT max(generation) FROM landings INDEXED BY rollbacks WHERE rigId = changes.rigId AND restores IS NOT NULL),
       (SELECT concat_ws(':', id, state, trialId, revertedBy) FROM submissions WHERE id = changes.submissionId),
       (SELECT group_concat(concat_ws(':', tokens, cost)) FROM calls WHERE changeId = changes.id),
       (SELECT group_concat(concat_ws(':', key, state, attempts, submissions,
          (SELECT concat_ws(':', state, trialId) FROM submissions WHERE id = tasks.submissions ->> '$[#-1]')))
        FROM tasks WHERE changeId = changes.id)
     ) AS version FROM changes JOIN rigs ON rigs.id = rigId
     WHERE endedAt IS NULL OR changes.id IN (SELECT id FROM changes ORDER BY id DESC LIMIT 20)`,
  );
