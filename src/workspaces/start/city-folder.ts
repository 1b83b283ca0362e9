// Gas City makes an agent's folder and puts its settings and hooks there before it runs `pre_start`.
import { existsSync, lstatSync, renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { trackedPaths } from "../../git/objects/trees.ts";
import { listFolder, makeFolder, uniqueName, unlessMissing, writeAtomically } from "../../host/files/files.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";

export function isCityFolder(path: string): boolean {
  const city = /^(.*)\/\.gc\/worktrees\/./.exec(path)?.[1];
  return city !== undefined && existsSync(join(city, "city.toml"));
}

/** Whether it holds what a city put there, and no checkout. */
export const isStaged = (path: string): boolean =>
  isCityFolder(path) && listFolder(path).length > 0 && !existsSync(join(path, ".git"));

/** What stands where a tracked file must go: something at its path, or a file or link in place of a folder above it. */
function obstacleTo(root: string, tracked: string): string | undefined {
  let path = "";
  for (const part of tracked.split("/")) {
    path = join(path, part);
    const stat = unlessMissing(() => lstatSync(join(root, path)));
    if (!stat) return undefined;
    if (!stat.isDirectory()) break;
  }
  return path;
}

/** Moves aside the staged files that a checkout would overwrite, and keeps the city's own folder out of commits. */
export async function makeRoom({ host, git }: Binding, { path, base }: Workspace): Promise<void> {
  const aside = join(path, ".gc", `displaced-${uniqueName()}`);
  for (const tracked of await trackedPaths(git, base)) {
    const name = obstacleTo(path, tracked);
    if (name === undefined) continue;
    makeFolder(dirname(join(aside, name)));
    renameSync(join(path, name), join(aside, name));
    host.warn(`The repository has its own ${name}, so the one that was there is now in ${aside}.`);
  }
  const ignore = join(path, ".gc/.gitignore");
  if (existsSync(dirname(ignore)) && !existsSync(ignore)) writeAtomically(ignore, "*\n");
}
