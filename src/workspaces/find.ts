import { existsSync } from "node:fs";
import { basename, dirname } from "node:path";
import { gitDirOf, type Worktree } from "../git/checkout/worktrees.ts";
import { refusal, type SlipwayError } from "../host/errors.ts";
import { listFolder, realPath } from "../host/files/files.ts";
import { isInside } from "../host/paths.ts";
import { inQuotes, someOf } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import type { Location } from "../rigs/locate.ts";
import { restorable } from "../store/repositories/kept.ts";
import { type Workspace, workspaceByItem, workspacesOf } from "../store/repositories/workspaces.ts";
import { checkItem, commandFor } from "./names.ts";

export const worktreeOf = ({ gitDir }: Binding, { worktree, path }: Workspace): Worktree => ({
  commonDir: gitDir,
  name: worktree,
  path,
});

/** An empty folder counts too: it is what a mount leaves behind. */
export const isMissing = ({ path }: Workspace): boolean => listFolder(path).length === 0;

/** The folder around it is gone too, as when a disk is not mounted, so nothing can be said of its files. */
export const isOutOfSight = ({ host }: Binding, { path }: Workspace): boolean =>
  !isInside(path, host.paths.workspaces) && !existsSync(dirname(path));

/** The workspace that holds a location, known by its git dir and not by its folder's name. */
function workspaceAt(binding: Binding, here: Location | undefined): Workspace | undefined {
  if (!here?.sharesRig) return undefined;
  const name = basename(here.checkout.gitDir);
  return workspacesOf(binding.host, binding.rig.id).find(({ worktree }) => worktree === name);
}

export function unknownItem({ host, rig }: Binding, item: string): SlipwayError {
  const items = workspacesOf(host, rig.id).map((workspace) => workspace.item);
  const hint = restorable(host, rig.id).some((kept) => kept.item === item)
    ? `It was finished. Bring it back with ${commandFor("restore", item)}.`
    : `${items.length > 0 ? `Its workspaces are: ${someOf(items)}. ` : ""}Make one with ${commandFor("start", item)}.`;
  return refusal("unknown_item", `The rig ${rig.name} has no workspace for ${inQuotes(item)}.`, hint);
}

/** The workspace of an item, or else of the location, in whatever condition it is. */
export function namedWorkspace(binding: Binding, item: string | undefined, here: Location | undefined): Workspace {
  if (item !== undefined) checkItem(item);
  const found = item === undefined ? workspaceAt(binding, here) : workspaceByItem(binding.host, binding.rig.id, item);
  if (found) return found;
  if (item !== undefined) throw unknownItem(binding, item);
  const hint = "Name the item, or change into its workspace. `slipway list` shows them.";
  throw refusal("no_workspace", "The current directory is not in a workspace.", hint);
}

/** Why git cannot work in a workspace, if it cannot. */
export function problemWith(binding: Binding, workspace: Workspace, here?: Location): SlipwayError | undefined {
  const { item, path, state } = workspace;
  const start = commandFor("start", item);
  if (state !== "ready") {
    const again = commandFor({ starting: "start", removing: "finish", restoring: "restore" }[state], item);
    const message = `The workspace ${inQuotes(item)} is still ${state}, or the command that did so was cut off.`;
    return refusal("workspace_unready", message, `Run ${again}.`);
  }
  const root = workspaceAt(binding, here)?.id === workspace.id ? here?.checkout.root : undefined;
  if (root && !isInside(realPath(root), realPath(path))) {
    const hint = isMissing(workspace)
      ? `Move it back, or record the move with ${commandFor("start", item, "--path", root)}.`
      : `Work in ${path}, and copy there what you need from here.`;
    return refusal("workspace_moved", `The workspace ${inQuotes(item)} belongs at ${path}, but this is ${root}.`, hint);
  }
  if (isMissing(workspace)) {
    const hint = `If you moved it, run ${commandFor("start", item, "--path", "NEW_FOLDER")}. If you deleted it, ${start} checks its commits out again.`;
    return refusal("workspace_missing", `The folder of the workspace ${inQuotes(item)}, ${path}, is missing.`, hint);
  }
  if (existsSync(gitDirOf(worktreeOf(binding, workspace)))) return undefined;
  const message = `Git's record of the workspace ${inQuotes(item)} is gone from the rig.`;
  return refusal("workspace_unregistered", message, `Run ${start} to register it again. Its files stay as they are.`);
}

/** As `namedWorkspace`, but only one that is fit to work in. */
export function findWorkspace(binding: Binding, item: string | undefined, here: Location | undefined): Workspace {
  const workspace = namedWorkspace(binding, item, here);
  const problem = problemWith(binding, workspace, here);
  if (problem) throw problem;
  return workspace;
}
