import { existsSync } from "node:fs";
import { refusal } from "../../host/errors.ts";
import { realPath } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { bind } from "../../rigs/binding.ts";
import { namingRig } from "../../rigs/naming-rig.ts";
import type { Kept } from "../../store/repositories/kept.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import { allWorkspaces } from "../../store/repositories/workspaces.ts";
import { finishWorkspace } from "./finish.ts";

/**
 * Finishes the workspace at a path, unless it is gone already. Never by force: what is kept expires, and an agent
 * host asks for removal without a person looking.
 */
export async function finishAt(host: Host, path: string): Promise<Kept | undefined> {
  const folder = realPath(path);
  const workspace = allWorkspaces(host).find((each) => realPath(each.path) === folder);
  const rig = workspace && rigById(host, workspace.rigId);
  const isGone = !existsSync(folder);
  if (workspace && rig) {
    return finishWorkspace(await bind(host, rig), workspace).catch((error: unknown) => {
      if (!isGone) throw error;
      const hint = namingRig("`slipway list` shows it.", rig.name);
      host.warn(`${path} is gone, but its branch ${workspace.branch} stays. ${hint}`);
      return undefined;
    });
  }
  if (isGone) return undefined;
  const hint = "If it is a git worktree of your own, remove it with `git worktree remove`.";
  throw refusal("no_workspace", `${path} is not a workspace of Slipway's, so it was left alone.`, hint);
}
