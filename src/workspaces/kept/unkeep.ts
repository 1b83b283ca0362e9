import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname } from "node:path";
import { relinkSubmodules } from "../../git/checkout/submodules.ts";
import { gitDirOf, linkWorktree, otherCheckouts, setHead, type WorktreeHead } from "../../git/checkout/worktrees.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { createBranch } from "../../git/refs/branches.ts";
import { unpin } from "../../git/refs/pins.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Binding } from "../../rigs/binding.ts";
import { database } from "../../store/database/database.ts";
import { deleteKept, type Kept, updateKept } from "../../store/repositories/kept.ts";
import { deleteWorkspace, updateWorkspace, type Workspace } from "../../store/repositories/workspaces.ts";
import { recordStart } from "../events/announce.ts";
import { isMissing, worktreeOf } from "../find.ts";
import { keptFolder, pinsOf } from "./kept.ts";

/** A branch of the user's own is taken up again only where they left it. */
async function headFor(binding: Binding, workspace: Workspace, kept: Kept): Promise<WorktreeHead> {
  const { head, headBranch } = kept;
  if (!head || headBranch === kept.workspace.branch) return { branch: workspace.branch };
  const isTaken = otherCheckouts(worktreeOf(binding, workspace)).some(({ branch }) => branch === headBranch);
  const isFree = headBranch && !isTaken && (await resolveCommit(binding.git, `refs/heads/${headBranch}`)) === head;
  return isFree ? { branch: headBranch } : { detached: head };
}

/** All that follows the folder's rename. Safe to repeat. */
export async function completeRestore(binding: Binding, workspace: Workspace, kept: Kept): Promise<Workspace> {
  const { host, git } = binding;
  const worktree = worktreeOf(binding, workspace);
  const [gitDir, before] = [gitDirOf(worktree), kept.workspace];
  if (!(await resolveCommit(git, `refs/heads/${workspace.branch}`)))
    await createBranch(git, workspace.branch, kept.branchTip ?? kept.head ?? workspace.base);
  makeFolder(dirname(gitDir));
  if (existsSync(kept.metadata)) renameSync(kept.metadata, gitDir);
  if (existsSync(gitDir)) {
    if (kept.head) setHead(worktree, await headFor(binding, workspace, kept));
    if (!isMissing(workspace)) linkWorktree(worktree);
    if (before.path !== workspace.path) await relinkSubmodules(git, gitDir, before.path, workspace.path);
  }
  await unpin(git, pinsOf(kept));
  rmSync(keptFolder(host, workspace), { recursive: true, force: true });
  return database(host).transaction(() => {
    deleteKept(host, kept.id);
    recordStart(host, workspace);
    return updateWorkspace(host, workspace, { state: "ready" });
  });
}

/** Undoes all that precedes the folder's rename. */
export function abandonRestore({ host }: Binding, workspace: Workspace, kept: Kept): void {
  database(host).transaction(() => {
    deleteWorkspace(host, workspace.id);
    updateKept(host, kept, { state: "whole" });
  });
}
