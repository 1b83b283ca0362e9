import { realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import { database } from "../database/database.ts";
import { note } from "../database/notes.ts";
import type { Workspace } from "./workspaces.ts";

/** A removed workspace that `restore` can bring back. */
export interface Kept {
  readonly id: number;
  /** `null` once the rig is removed. What was kept still waits out its time. */
  readonly rigId: number | null;
  readonly workspaceId: number;
  readonly item: string;
  /** `moving` while a removal or a restore is under way; `slim` once the runner has been through it. */
  readonly state: "moving" | "whole" | "slim" | "expired";
  /** As it was. */
  readonly workspace: Workspace;
  readonly commonDir: string;
  /** Where its folder is now. */
  readonly files: string;
  /** Where its git dir is now. */
  readonly metadata: string;
  readonly head: string | null;
  /** The branch that HEAD was on, which need not be the workspace's own. */
  readonly headBranch: string | null;
  readonly branchTip: string | null;
  readonly keptAt: number;
}

export function insertKept(host: Host, fields: Omit<Kept, "id">): Kept {
  const kept = database(host).insert<Kept>("kept", fields);
  note(host, "kept", kept.id);
  return kept;
}

export function updateKept(host: Host, kept: Kept, fields: Partial<Kept>): Kept {
  database(host).update<Kept>("kept", kept.id, fields);
  note(host, "kept", kept.id);
  return { ...kept, ...fields };
}

export function deleteKept(host: Host, id: number): void {
  database(host).run("DELETE FROM kept WHERE id = ?", id);
  note(host, "kept", id);
}

export const keptById = (host: Host, id: number): Kept | undefined =>
  database(host).get<Kept>("SELECT * FROM kept WHERE id = ?", id);

export const keptFrom = (host: Host, workspaceId: number): Kept | undefined =>
  database(host).get<Kept>("SELECT * FROM kept WHERE workspaceId = ? ORDER BY id DESC", workspaceId);

/** Newest first. */
export const restorable = (host: Host, rigId: number): Kept[] =>
  database(host).all<Kept>("SELECT * FROM kept WHERE rigId = ? AND state IN ('whole', 'slim') ORDER BY id DESC", rigId);

/** Those still to slim, and those kept before `cutoff`. */
export const keptWithChores = (host: Host, cutoff: number): Kept[] =>
  database(host).all<Kept>("SELECT * FROM kept WHERE state IN ('whole', 'expired') OR keptAt < ? ORDER BY id", cutoff);

/** The kept workspace whose folder holds a path. */
export const keptHolding = (host: Host, path: string): Kept | undefined =>
  database(host)
    .all<Kept>("SELECT * FROM kept")
    .find(({ files }) => isInside(path, realPath(files)));
