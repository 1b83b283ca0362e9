// Removal is two renames, and so is its undoing. The folder's rename decides: see `recoverWorkspace`.

import { existsSync, renameSync, rmSync } from "node:fs";
import { dirname, join } from "node:path";
import { branchAt, gitDirOf, otherCheckouts } from "../../git/checkout/worktrees.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { deleteBranchAt } from "../../git/refs/branches.ts";
import { pinWorktree, unpin } from "../../git/refs/pins.ts";
import { errorCode, explain, fault } from "../../host/errors.ts";
import { makeFolder, readText } from "../../host/files/files.ts";
import { inQuotes } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { database } from "../../store/database/database.ts";
import { deleteKept, insertKept, type Kept, updateKept } from "../../store/repositories/kept.ts";
import { deleteWorkspace, updateWorkspace, type Workspace } from "../../store/repositories/workspaces.ts";
import { announceFinish, recordStart } from "../events/announce.ts";
import { isMissing, worktreeOf } from "../find.ts";
import { keptFolder, pinsOf } from "./kept.ts";

export type Heads = Pick<Kept, "head" | "headBranch" | "branchTip">;

/** Reads the git dir alone, so it works without the folder. */
export async function readHeads(binding: Binding, workspace: Workspace): Promise<Heads> {
  const gitDir = gitDirOf(worktreeOf(binding, workspace));
  const headBranch = branchAt(gitDir) ?? null;
  const isElsewhere = headBranch !== workspace.branch && readText(join(gitDir, "HEAD")) !== undefined;
  const [branchTip = null, other = null] = await Promise.all([
    resolveCommit(binding.git, `refs/heads/${workspace.branch}`),
    isElsewhere ? resolveCommit(binding.git.at({ gitDir }), "HEAD") : undefined,
  ]);
  return { head: isElsewhere ? other : branchTip, headBranch, branchTip };
}

/** No rename crosses file systems, so there the folder stays on its own, at `nearby`. */
function moveAside({ host }: Binding, kept: Kept, part: "files" | "metadata", from: string, nearby: string): Kept {
  try {
    renameSync(from, kept[part]);
    return kept;
  } catch (error) {
    if (errorCode(error) !== "EXDEV") throw error;
    const moved = updateKept(host, kept, { [part]: nearby });
    makeFolder(dirname(nearby));
    renameSync(from, nearby);
    return moved;
  }
}

/** All that follows the folder's rename. Safe to repeat. */
export async function completeRemoval(binding: Binding, workspace: Workspace, moving: Kept): Promise<Kept> {
  const { host, git, gitDir } = binding;
  const worktree = worktreeOf(binding, workspace);
  const nearby = join(gitDir, "slipway", `kept-${worktree.name}`);
  const kept = existsSync(gitDirOf(worktree))
    ? moveAside(binding, moving, "metadata", gitDirOf(worktree), nearby)
    : moving;
  if (kept.branchTip && !otherCheckouts(worktree).some(({ branch }) => branch === workspace.branch))
    await deleteBranchAt(git, workspace.branch, kept.branchTip);
  return database(host).transaction(() => {
    deleteWorkspace(host, workspace.id);
    return updateKept(host, kept, { state: "whole", keptAt: Date.now() });
  });
}

/** Undoes all that precedes the folder's rename. */
export async function abandonRemoval({ host, git }: Binding, workspace: Workspace, kept: Kept): Promise<void> {
  database(host).transaction(() => {
    deleteKept(host, kept.id);
    updateWorkspace(host, workspace, { state: kept.workspace.state });
    // Its hooks have been told that it is going, so the next `start` has them make again what they dropped.
    recordStart(host, workspace);
  });
  if (existsSync(keptFolder(host, workspace))) rmSync(keptFolder(host, workspace), { recursive: true });
  await unpin(git, pinsOf(kept));
}

/** Runs a workspace's hooks and removes it, and deletes nothing of it. The caller holds the item's lock. */
export async function keep(binding: Binding, workspace: Workspace, heads: Heads, isClean = false): Promise<Kept> {
  // A hook takes time, and may itself commit.
  if (await announceFinish(binding, workspace))
    return setAside(binding, workspace, await readHeads(binding, workspace));
  return setAside(binding, workspace, heads, isClean);
}

async function setAside(binding: Binding, workspace: Workspace, heads: Heads, isClean = false): Promise<Kept> {
  const { host, git, gitDir } = binding;
  const { id, rigId, item, path, branch } = workspace;
  const folder = keptFolder(host, workspace);
  let kept = database(host).transaction(() => {
    updateWorkspace(host, workspace, { state: "removing" });
    return insertKept(host, {
      ...heads,
      rigId,
      workspaceId: id,
      item,
      state: "moving",
      workspace,
      commonDir: gitDir,
      files: join(folder, "files"),
      metadata: join(folder, "git"),
      keptAt: Date.now(),
    });
  });
  try {
    await pinWorktree(git, {
      ...heads,
      prefix: pinsOf(kept),
      worktree: worktreeOf(binding, workspace),
      branch,
      isClean,
    });
    makeFolder(folder);
    if (isMissing(workspace)) makeFolder(kept.files);
    else kept = moveAside(binding, kept, "files", path, join(dirname(path), `.${workspace.worktree}-kept`));
  } catch (error) {
    await abandonRemoval(binding, workspace, kept);
    const message = `${inQuotes(item)} could not be removed, and stays as it was: ${explain(error).message}`;
    throw fault("removal_failed", message, "Remove that cause, then try again.");
  }
  return completeRemoval(binding, workspace, kept);
}
