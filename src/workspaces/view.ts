// What became of a workspace, as every front door shows it.
import type { Kept } from "../store/repositories/kept.ts";
import type { Workspace } from "../store/repositories/workspaces.ts";
import type { Update } from "./edit/update.ts";

export const startData = ({ item, path, branch, base, port, target, agent, issue }: Workspace, created: boolean) => ({
  item,
  path,
  branch,
  base,
  port,
  target,
  agent,
  issue: issue ?? null,
  created,
});

export const updateData = ({ item, path }: Workspace, update: Update) => ({ item, path, ...update });

export const finishData = ({ item, path }: Workspace, kept: Kept) => ({ item, path, keptId: kept.id });
