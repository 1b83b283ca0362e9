import { readStatus, snapshotTree } from "../../git/checkout/status.ts";
import { gitDirOf, gitIn, mergeHeads, operationUnderWay } from "../../git/checkout/worktrees.ts";
import { changedPaths } from "../../git/history/history.ts";
import { commitAll, committerOf } from "../../git/objects/commits.ts";
import { newConflictMarkers } from "../../git/objects/conflict-markers.ts";
import { refusal } from "../../host/errors.ts";
import { inQuotes, someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { signsLandings } from "../../settings/settings.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { findWorkspace, worktreeOf } from "../find.ts";
import { withItemLock } from "../locks.ts";
import { isAmong, targetBranches } from "../targets.ts";

const LONGEST_MESSAGE = 65_536;

export interface Committed {
  readonly item: string;
  readonly path: string;
  readonly head: string;
  /** The paths that differ from the workspace's previous commit. */
  readonly paths: readonly string[];
  /** Whether the commit concluded a merge. */
  readonly merged: boolean;
}

async function commit(binding: Binding, workspace: Workspace, message: string): Promise<Committed> {
  const { item, path } = workspace;
  const worktree = worktreeOf(binding, workspace);
  const [git, gitDir] = [gitIn(binding.git, worktree), gitDirOf(worktree)];
  const [{ head, branch }, targets] = await Promise.all([readStatus(git), targetBranches(binding)]);
  const switchBack = `Run \`git switch ${workspace.branch}\` in ${path}.`;
  if (branch && isAmong(branch, targets))
    throw refusal(
      "target_branch",
      `${inQuotes(item)} is on the target branch ${branch}, which only the gate moves.`,
      switchBack,
    );
  if (!head) throw refusal("no_commit", `${inQuotes(item)} is on a branch with no history.`, switchBack);
  if (operationUnderWay(worktree) === "rebase") {
    const hint = `Run \`git rebase --continue\` or \`git rebase --abort\` in ${path}.`;
    throw refusal("operation_under_way", `${inQuotes(item)} has a rebase under way.`, hint);
  }
  const merging = mergeHeads(gitDir);
  // Judged on a copy of the index, so that a refusal leaves the conflicts unresolved.
  const tree = await snapshotTree(git, gitDir);
  const [paths, marked] = await Promise.all([
    changedPaths(git, head, tree),
    newConflictMarkers(git, tree, [head, ...merging]),
  ]);
  if (marked.length > 0) {
    const hint =
      "Resolve each conflict, delete its marker lines, and commit again. Indent a marker that is meant as text.";
    throw refusal("conflict_markers", `${inQuotes(item)} still has conflict markers in: ${someOf(marked)}.`, hint);
  }
  if (paths.length + merging.length === 0)
    throw refusal(
      "nothing_to_commit",
      `${inQuotes(item)} has no change to commit.`,
      `Edit files in ${path}, or submit what is committed.`,
    );
  return {
    item,
    path,
    head: await commitAll(git, message, committerOf(binding.config), await signsLandings(binding.host)),
    paths,
    merged: merging.length > 0,
  };
}

/** Commits all of a workspace's changes. Runs no hook. */
export function commitWorkspace(binding: Binding, item: string, message: string): Promise<Committed> {
  if (!message.trim() || message.includes("\0") || message.length > LONGEST_MESSAGE) {
    const rule = `A commit's message is text of 1 to ${LONGEST_MESSAGE} characters, with no NUL.`;
    throw refusal("bad_message", rule, "Say in a line what the change does.");
  }
  return withItemLock(binding, item, () => commit(binding, findWorkspace(binding, item, undefined), message));
}
