import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

/** Every branch that a workspace of the rig aims at, or that a submission ever did. */
export const recordedTargets = (host: Host, rigId: number): string[] =>
  database(host)
    .all<{ target: string }>(
      "SELECT target FROM workspaces WHERE rigId = ? UNION SELECT target FROM submissions WHERE rigId = ?",
      rigId,
      rigId,
    )
    .map(({ target }) => target);
