// Whether work that landed has been taken off its target again.
import type { Host } from "../host/host.ts";
import { undoingRollback } from "../store/queue/generations.ts";
import { submissionById } from "../store/queue/submissions.ts";

export interface RolledBack {
  readonly by: "rollback" | "revert";
  /** The generation that took it out. */
  readonly generation: number | null;
}

/** Null while the submission's work stands, or stands again. */
export function rolledBack(host: Host, submissionId: number | null): RolledBack | null {
  const landed = submissionId === null ? undefined : submissionById(host, submissionId);
  if (landed?.state !== "landed") return null;
  const revert = landed.revertedBy === null ? undefined : submissionById(host, landed.revertedBy);
  if (revert && !rolledBack(host, revert.id)) return { by: "revert", generation: revert.generation };
  const generation = landed.generation === null ? undefined : undoingRollback(host, landed.rigId, landed.generation);
  return generation === undefined ? null : { by: "rollback", generation };
}
