// Git on the host obeys the config that a submodule's `.git` leads to, so no step may write or plant one.
import { lstatSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { submoduleFolders } from "../../git/checkout/submodules.ts";
import type { Git } from "../../git/git.ts";
import { refusal } from "../../host/errors.ts";

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

const notPlain = (path: string): Error =>
  refusal(
    "submodule_replaced",
    `${path} belongs to a submodule, but a link or a file has taken its place.`,
    "Commit or undo that change, then set the workspace up again.",
  );

/** The folders from just below `root` down to `folder`. */
const wayDown = (root: string, folder: string): string[] =>
  folder === root ? [] : [...wayDown(root, dirname(folder)), folder];

/** The paths of a workspace that must stay where they are, outer ones first. */
export async function submoduleGuards(git: Git, gitDir: string, root: string) {
  const guards = new Map<string, "unmoved" | "read-only">();
  for (const submodule of await submoduleFolders(git, gitDir, root)) {
    // No folder on the way may be swapped for another.
    for (const folder of wayDown(root, submodule)) {
      if (!entryAt(folder)) mkdirSync(folder);
      if (!entryAt(folder)?.isDirectory()) throw notPlain(folder);
      guards.set(folder, "unmoved");
    }
    const link = join(submodule, ".git");
    if (entryAt(link)?.isSymbolicLink()) throw notPlain(link);
    guards.set(entryAt(link) ? link : submodule, "read-only");
  }
  return guards;
}

/** Bubblewrap's mounts for a workspace at its real path, after the workspace's own. A mount cannot be renamed. */
export async function submoduleMounts(git: Git, gitDir: string, root: string): Promise<string[]> {
  const guards = [...(await submoduleGuards(git, gitDir, root))];
  return guards.flatMap(([path, guard]) => [guard === "unmoved" ? "--bind" : "--ro-bind", path, path]);
}
