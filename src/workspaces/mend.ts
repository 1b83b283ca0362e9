import { existsSync } from "node:fs";
import { dirname, join } from "node:path";
import { relinkSubmodules } from "../git/checkout/submodules.ts";
import {
  checkOutAbsent,
  checkOutIndex,
  gitDirOf,
  gitIn,
  linkWorktree,
  pointsAt,
  readIndex,
  registerWorktree,
} from "../git/checkout/worktrees.ts";
import { resolveCommit } from "../git/history/history.ts";
import { createBranch } from "../git/refs/branches.ts";
import { refusal } from "../host/errors.ts";
import { realPath } from "../host/files/files.ts";
import { inQuotes } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { allWorkspaces, updateWorkspace, type Workspace } from "../store/repositories/workspaces.ts";
import { isMissing, isOutOfSight, worktreeOf } from "./find.ts";
import { commandFor } from "./names.ts";
import { isStaged } from "./start/city-folder.ts";
import { badFolder, chosenFolder, objectionTo } from "./start/folder.ts";
import { populate } from "./start/populate.ts";

/** Gives a workspace its branch and its git dir, where it lacks them. Returns whether the git dir is new. */
export async function register(binding: Binding, workspace: Workspace): Promise<boolean> {
  const { branch, base } = workspace;
  const worktree = worktreeOf(binding, workspace);
  if (existsSync(gitDirOf(worktree))) return false;
  if (!(await resolveCommit(binding.git, `refs/heads/${branch}`))) await createBranch(binding.git, branch, base);
  registerWorktree(worktree, { branch });
  return true;
}

/** Follows a folder that was moved by hand, or takes a new one for a folder that is gone. */
async function relocate(binding: Binding, workspace: Workspace, chosen: string): Promise<Workspace> {
  const others = allWorkspaces(binding.host).filter(({ id }) => id !== workspace.id);
  const worktree = { ...worktreeOf(binding, workspace), path: realPath(chosen) };
  if (!pointsAt(worktree.path, worktree))
    return updateWorkspace(binding.host, workspace, { path: chosenFolder(binding, chosen, others) });
  const objection = objectionTo(binding, worktree.path, others);
  if (objection) throw badFolder(worktree.path, objection);
  linkWorktree(worktree);
  await relinkSubmodules(binding.git, gitDirOf(worktree), workspace.path, worktree.path);
  return updateWorkspace(binding.host, workspace, { path: worktree.path });
}

/** Repairs what was done to a workspace by hand. It never overwrites a file. */
export async function mend(binding: Binding, found: Workspace, chosen?: string): Promise<Workspace> {
  const { host } = binding;
  const workspace = chosen !== undefined && isMissing(found) ? await relocate(binding, found, chosen) : found;
  const { item, path } = workspace;
  const missing = isMissing(workspace);
  const staged = isStaged(path);
  if (missing && chosen === undefined && isOutOfSight(binding, workspace)) {
    const hint = `Bring that folder back, or run ${commandFor("start", item, "--path", "NEW_FOLDER")}.`;
    throw refusal(
      "workspace_missing",
      `The workspace ${inQuotes(item)} is in ${dirname(path)}, which is out of sight.`,
      hint,
    );
  }
  const worktree = worktreeOf(binding, workspace);
  const git = gitIn(binding.git, worktree);
  if (await register(binding, workspace)) await readIndex(git, "HEAD");
  if (!existsSync(join(path, ".git"))) linkWorktree(worktree);
  if (!missing && !staged) return workspace;
  await (staged ? checkOutAbsent : checkOutIndex)(git);
  await populate(binding, workspace);
  host.warn(`The folder ${found.path} was missing. Its committed and staged work is checked out again.`);
  return workspace;
}
