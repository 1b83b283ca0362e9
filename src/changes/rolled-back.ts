// Whether work that landed has been taken off its target again.
import type { Host } from "../host/host.ts";
import { rollbacksAfter } from "../store/queue/generations.ts";
import { submissionById } from "../store/queue/submissions.ts";

export interface RolledBack {
  readonly by: "rollback" | "revert";
  /** The generation that took it out. */
  readonly generation: number | null;
}

/** A rollback can itself be undone, by one to a generation before it. */
function rollbackOf(host: Host, rigId: number, landedAs: number): RolledBack | null {
  let newest = Number.POSITIVE_INFINITY;
  for (const { generation, restores } of rollbacksAfter(host, rigId, landedAs)) {
    if (generation > newest) continue;
    if (restores < landedAs) return { by: "rollback", generation };
    newest = restores;
  }
  return null;
}

/** Null while the submission's work stands, or stands again. */
export function rolledBack(host: Host, submissionId: number | null): RolledBack | null {
  const landed = submissionId === null ? undefined : submissionById(host, submissionId);
  if (landed?.state !== "landed") return null;
  const revert = landed.revertedBy === null ? undefined : submissionById(host, landed.revertedBy);
  if (revert && !rolledBack(host, revert.id)) return { by: "revert", generation: revert.generation };
  return landed.generation === null ? null : rollbackOf(host, landed.rigId, landed.generation);
}
