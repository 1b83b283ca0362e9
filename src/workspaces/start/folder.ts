import { existsSync, statSync } from "node:fs";
import { join } from "node:path";
import { refusal } from "../../host/errors.ts";
import { listFolder, realPath, unlessMissing } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import { firstFree, inQuotes } from "../../host/values/text.ts";
import { findRepositories } from "../../rigs/audit/search.ts";
import type { Binding } from "../../rigs/binding.ts";
import { allRigs, type Rig } from "../../store/repositories/rigs.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { slugOf } from "../names.ts";
import { isCityFolder, isStaged } from "./city-folder.ts";

/** Holds one rig's workspaces, or with no rig those of all, and nothing else. */
export const workspacesFolder = (host: Host, rig?: Rig): string =>
  join(realPath(host.paths.workspaces), rig ? slugOf(rig.name) : "");

export function defaultFolder({ host, rig }: Binding, item: string, others: readonly Workspace[]): string {
  const taken = new Set(others.map(({ path }) => path.toLowerCase()));
  const wanted = join(workspacesFolder(host, rig), slugOf(item));
  return firstFree(wanted, (path) => taken.has(path.toLowerCase()) || existsSync(path));
}

export const isVacant = (path: string): boolean =>
  unlessMissing(() => statSync(path))?.isDirectory() !== false && listFolder(path).length === 0;

/** Why no workspace may live at a path, whatever is there now. */
export function objectionTo({ host }: Binding, path: string, others: readonly Workspace[]): string | undefined {
  if (/\p{Cc}/u.test(path)) return "holds a control character";
  const rig = allRigs(host).find((other) => isInside(path, other.path));
  // A city that is its own rig keeps its agents' folders under `.gc`, which git ignores.
  if (rig && !(isCityFolder(path) && path.includes("/.gc/worktrees/", rig.path.length)))
    return `is inside the rig ${rig.name}, where nobody works`;
  const other = others.find((workspace) => isInside(path, workspace.path) || isInside(workspace.path, path));
  if (other) return `overlaps the workspace ${inQuotes(other.item)}`;
  const { state, workspaces } = host.paths;
  if (isInside(path, state) && (!isInside(path, workspaces) || path === workspaces))
    return "is among Slipway's own files";
  return undefined;
}

export const badFolder = (path: string, objection: string): Error =>
  refusal("bad_path", `The path ${path} ${objection}.`, "Give `--path` a new or empty folder somewhere else.");

/** A folder that the user chose, once it is known to be free. */
export function chosenFolder(binding: Binding, chosen: string, others: readonly Workspace[]): string {
  const path = realPath(chosen);
  const objection = objectionTo(binding, path, others) ?? (isVacant(path) ? undefined : "is not an empty folder");
  if (objection) throw badFolder(path, objection);
  return path;
}

/** As `chosenFolder`, for a new workspace, which may also join the files that a city staged. */
export function startFolder(binding: Binding, chosen: string, others: readonly Workspace[]): string {
  const path = realPath(chosen);
  const holdsCheckout = (): boolean => findRepositories([path]).found.length > 0;
  if (!isStaged(path) || holdsCheckout() || objectionTo(binding, path, others))
    return chosenFolder(binding, path, others);
  return path;
}
