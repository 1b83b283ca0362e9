import { existsSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { listFolder, writeAtomically } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";
import { type Git, LITERAL_PATHS } from "../git.ts";
import { MODE, parseTreeEntry } from "../objects/trees.ts";

export const hasSubmodules = (root: string): boolean => existsSync(join(root, ".gitmodules"));

/** Writes the config that all worktrees share, so callers take turns. Relative addresses start from `remote`. */
export async function registerSubmodules(git: Git, branch: string, remote: string): Promise<void> {
  await git.run(["submodule", "init", "--quiet"], { config: { [`branch.${branch}.remote`]: remote } });
}

/** Moves the submodules among `paths` to their recorded commits. Git stops rather than overwrite an edit. */
export async function advanceSubmodules(git: Git, paths: readonly string[]): Promise<void> {
  await git.run(["submodule", "update", "--init", "--recursive", "--checkout", "--progress", "--", ...paths], {
    env: LITERAL_PATHS,
  });
}

/** The repositories below a git dir's `modules`. A submodule's name may hold slashes. */
function repositoriesIn(folder: string): string[] {
  if (existsSync(join(folder, "HEAD"))) return [folder, ...repositoriesIn(join(folder, "modules"))];
  return listFolder(folder).flatMap((name) => repositoriesIn(join(folder, name)));
}

/** Points submodules and their repositories at each other, after the worktree's folder has moved. */
export async function relinkSubmodules(git: Git, gitDir: string, from: string, to: string): Promise<void> {
  for (const repository of repositoriesIn(join(gitDir, "modules"))) {
    const setting = ["config", "--file", join(repository, "config"), "core.worktree"];
    const old = resolve(repository, (await git.attempt(setting)).stdout.trimEnd());
    const folder = join(to, relative(from, old));
    if (!isInside(old, from) || !existsSync(join(folder, ".git"))) continue;
    writeAtomically(join(folder, ".git"), `gitdir: ${repository}\n`);
    await git.run([...setting, folder]);
  }
}

/** The folders of a checkout in which git looks for a submodule's repository, filled or not, outer ones first. */
export async function submoduleFolders(git: Git, gitDir: string, workTree: string): Promise<string[]> {
  const entries = (await git.at({ gitDir, workTree }).records(["ls-files", "-z", "--stage"])).map(parseTreeEntry);
  const folders: string[] = [];
  for (const { path } of entries.filter(({ mode }) => mode === MODE.submodule)) {
    const folder = join(workTree, path);
    const link = join(folder, ".git");
    folders.push(folder, ...(existsSync(link) ? await submoduleFolders(git, link, folder) : []));
  }
  return folders;
}
