import { snapshotTree } from "../../git/checkout/status.ts";
import { gitDirOf, gitIn } from "../../git/checkout/worktrees.ts";
import { changedPaths } from "../../git/history/history.ts";
import { patchBetween } from "../../git/history/work.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";
import { lastTip } from "../finish/obstacles.ts";
import { baseOf } from "../own-work/base.ts";

export interface Work {
  /** What the item's own work is the difference from. */
  readonly base: string;
  readonly paths: readonly string[];
  readonly patch: Buffer;
}

/** All of a workspace's work, committed or not, without its parent's, or what the target has gained. */
export async function diffWorkspace(binding: Binding, workspace: Workspace, { stat = false } = {}): Promise<Work> {
  const worktree = worktreeOf(binding, workspace);
  const git = gitIn(binding.git, worktree);
  const [tip, tree] = await Promise.all([lastTip(binding, workspace.target), snapshotTree(git, gitDirOf(worktree))]);
  const base = await baseOf(binding, workspace, tip);
  const [paths, patch] = await Promise.all([changedPaths(git, base, tree), patchBetween(git, base, tree, stat)]);
  return { base, paths, patch };
}
