import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import { note } from "../database/notes.ts";

export interface Workspace {
  readonly id: number;
  readonly rigId: number;
  readonly item: string;
  readonly state: "starting" | "ready" | "removing" | "restoring";
  readonly path: string;
  /** The name of its folder under the rig's `.git/worktrees`. */
  readonly worktree: string;
  readonly branch: string;
  readonly target: string;
  /** The commit that it was cut from. */
  readonly base: string;
  /** The workspace that `base` was the work of, and the target's tip at the time. Format 1 has neither. */
  readonly parentId?: number | null;
  readonly targetTip?: string | null;
  readonly port: number;
  readonly agent: string | null;
  /** The numbers of the issue that it was started from, and of the request that `propose` opened for it. */
  readonly issue?: number | null;
  readonly request?: number | null;
  readonly createdAt: number;
}

export const workspacesOf = (host: Host, rigId: number): Workspace[] =>
  database(host).all<Workspace>("SELECT * FROM workspaces WHERE rigId = ? ORDER BY id", rigId);

export const workspaceByItem = (host: Host, rigId: number, item: string): Workspace | undefined =>
  database(host).get<Workspace>("SELECT * FROM workspaces WHERE rigId = ? AND item = ?", rigId, item);

export const allWorkspaces = (host: Host): Workspace[] =>
  database(host).all<Workspace>("SELECT * FROM workspaces ORDER BY id");

/** A restored workspace brings its old `id`, so its submissions stay its own. */
export function insertWorkspace(host: Host, fields: Omit<Workspace, "id"> & { id?: number }): Workspace {
  const workspace = database(host).insert<Workspace>("workspaces", fields);
  note(host, "workspaces", workspace.id);
  return workspace;
}

export function updateWorkspace(host: Host, workspace: Workspace, fields: Partial<Workspace>): Workspace {
  database(host).update<Workspace>("workspaces", workspace.id, fields);
  note(host, "workspaces", workspace.id);
  return { ...workspace, ...fields };
}

export function deleteWorkspace(host: Host, id: number): void {
  database(host).run("DELETE FROM workspaces WHERE id = ?", id);
  note(host, "workspaces", id);
}

/** Every branch that a workspace of the rig aims at, or that a submission ever did. */
export const recordedTargets = (host: Host, rigId: number): string[] =>
  database(host)
    .all<{ target: string }>(
      "SELECT target FROM workspaces WHERE rigId = ? UNION SELECT target FROM submissions WHERE rigId = ?",
      rigId,
      rigId,
    )
    .map(({ target }) => target);
