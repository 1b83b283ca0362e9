import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

export interface PushedBranch {
  readonly rigId: number;
  /** The repository that has the branch. */
  readonly identity: string;
  readonly branch: string;
}

/** What Slipway last pushed to a request's branch. A tracking ref cannot say, because any fetch moves it. */
export interface LastPush extends PushedBranch {
  readonly workspaceId: number | null;
  readonly pushed: string | null;
  /** Set while the outcome of a push is unknown. */
  readonly pushing: string | null;
}

export const lastPush = (host: Host, { rigId, identity, branch }: PushedBranch): LastPush | undefined =>
  database(host).get<LastPush>(
    "SELECT * FROM pushes WHERE rigId = ? AND identity = ? AND branch = ?",
    rigId,
    identity,
    branch,
  );

export function recordPush(host: Host, { rigId, identity, branch, workspaceId, pushed, pushing }: LastPush): void {
  const sql = "REPLACE INTO pushes (rigId, identity, branch, workspaceId, pushed, pushing) VALUES (?, ?, ?, ?, ?, ?)";
  database(host).run(sql, rigId, identity, branch, workspaceId, pushed, pushing);
}
