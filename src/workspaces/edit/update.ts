import { existsSync, lstatSync } from "node:fs";
import { dirname, join } from "node:path";
import { untrackedAmong } from "../../git/checkout/ignored.ts";
import { addedBy, beginMerge, markUnmerged, moveHead, stagedPaths, switchFiles } from "../../git/checkout/merge-in.ts";
import { readStatus, type Status } from "../../git/checkout/status.ts";
import { hasSubmodules } from "../../git/checkout/submodules.ts";
import { gitDirOf, gitIn, operationUnderWay } from "../../git/checkout/worktrees.ts";
import { type Git, gitLocked } from "../../git/git.ts";
import { changedPaths } from "../../git/history/history.ts";
import { listTree, MODE } from "../../git/objects/trees.ts";
import { diskFull, errorCode, refusal, type SlipwayError } from "../../host/errors.ts";
import { isDiskFull, unlessMissing } from "../../host/files/files.ts";
import { inQuotes, someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { cutHistory } from "../../rigs/cut-history.ts";
import { updateWorkspace, type Workspace } from "../../store/repositories/workspaces.ts";
import { findWorkspace, worktreeOf } from "../find.ts";
import { withItemLock } from "../locks.ts";
import { commandFor } from "../names.ts";
import { type CatchUp, catchUp } from "../own-work/catch-up.ts";
import { fillSubmodules } from "../start/populate.ts";

export interface Update {
  readonly outcome: "current" | "merged" | "conflict";
  /** The paths in conflict. */
  readonly paths: readonly string[];
  /** The paths that the update changed. */
  readonly incoming: readonly string[];
  /** Whether the item's commits were made anew on another base, in place of a merge. */
  readonly restacked: boolean;
}

const CURRENT: Update = { outcome: "current", paths: [], incoming: [], restacked: false };

/** What stands at a path, or the file that stands where one of its folders must go. */
function occupant(root: string, path: string, isParent = false): string[] {
  const entry = path === "." ? undefined : unlessMissing(() => lstatSync(join(root, path)));
  if (entry) return isParent && entry.isDirectory() ? [] : [path];
  return path === "." ? [] : occupant(root, dirname(path), true);
}

/** Git stops for most of these itself, but overwrites an ignored file without a word. */
async function inTheWay(
  git: Git,
  root: string,
  status: Status,
  tree: string,
  written: readonly string[],
  isFastForward: boolean,
): Promise<string[]> {
  const occupants = (await addedBy(git, tree)).flatMap((path) => occupant(root, path));
  const [staged, untracked] = await Promise.all([
    // A merge commit would take in whatever is staged. A fast-forward makes none.
    isFastForward ? [] : stagedPaths(git),
    untrackedAmong(git, [...new Set(occupants)]),
  ]);
  const touched = new Set(written);
  return [...new Set([...staged, ...untracked, ...status.changed.filter((path) => touched.has(path))])];
}

async function moveSubmodules(binding: Binding, workspace: Workspace, tree: string, paths: string[]): Promise<void> {
  if (!hasSubmodules(workspace.path)) return;
  const touched = new Set(paths);
  const moved = (await listTree(binding.git, tree)).filter(
    ({ mode, path }) => mode === MODE.submodule && touched.has(path),
  );
  if (moved.length > 0)
    await fillSubmodules(
      binding,
      workspace,
      moved.map(({ path }) => path),
    );
}

async function unrelated(binding: Binding, { item, target }: Workspace): Promise<SlipwayError> {
  const hint = "Start another item, and bring the commits over with `git cherry-pick`.";
  return (
    (await cutHistory(binding)) ??
    refusal("unrelated_history", `${inQuotes(item)} shares no history with ${target}.`, hint)
  );
}

async function applyTo(
  binding: Binding,
  workspace: Workspace,
  status: Status,
  from: string,
  tip: string,
  plan: CatchUp,
): Promise<Update> {
  const { item, path, target } = workspace;
  const { head, stopped, isRestacked = false } = plan;
  const worktree = worktreeOf(binding, workspace);
  const [git, gitDir] = [gitIn(binding.git, worktree), gitDirOf(worktree)];
  const again = commandFor("update", item);
  const [tree, paths] = [stopped?.conflict.tree ?? head, stopped?.conflict.paths ?? []];
  const written = [...new Set([...(await changedPaths(git, from, tree)), ...paths])].sort();
  const isFastForward = head === tip && !stopped;
  const blocking = await inTheWay(git, path, status, tree, written, isFastForward);
  if (blocking.length > 0) {
    const message = `${inQuotes(item)} has uncommitted work in the way of the merge: ${someOf(blocking)}.`;
    throw refusal("uncommitted_work", message, `Commit it, or move it aside, then run ${again}.`);
  }
  const words = await switchFiles(git, tree);
  if (words) {
    const cause = `Git did not merge ${target} into ${inQuotes(item)}: ${words}`;
    const lock = join(gitDir, "index.lock");
    if (existsSync(lock)) throw gitLocked(cause, lock);
    throw isDiskFull(path) ? diskFull(cause) : refusal("merge_refused", cause, `Remove that cause, then run ${again}.`);
  }
  // These words tell later which commits were made here.
  const how = isFastForward ? "update" : isRestacked ? "update (pick)" : "commit (merge)";
  if (head !== from) await moveHead(git, from, head, `${how}: slipway update`);
  if (stopped) {
    beginMerge(gitDir, stopped.other, stopped.message);
    await markUnmerged(git, stopped.conflict);
  }
  await moveSubmodules(
    binding,
    workspace,
    tree,
    written.filter((changed) => !paths.includes(changed)),
  );
  return { outcome: stopped ? "conflict" : "merged", paths, incoming: written, restacked: isRestacked };
}

async function update(binding: Binding, workspace: Workspace, unstack: boolean): Promise<Update> {
  const { item, path, target } = workspace;
  const worktree = worktreeOf(binding, workspace);
  const [tip, status] = await Promise.all([latestTip(binding, target), readStatus(gitIn(binding.git, worktree))]);
  const operation = operationUnderWay(worktree);
  if (operation === "merge" && status.unmerged.length > 0)
    return { ...CURRENT, outcome: "conflict", paths: status.unmerged };
  if (operation) {
    const hint = `Run \`git ${operation} --continue\` or \`git ${operation} --abort\` in ${path}, then ${commandFor("update", item)}.`;
    throw refusal("operation_under_way", `${inQuotes(item)} has a ${operation} under way.`, hint);
  }
  const { head } = status;
  if (!head) throw await unrelated(binding, workspace);
  const plan = await catchUp({ binding, workspace, tip }, head, unstack).catch(async (error: unknown) => {
    throw errorCode(error) === "unrelated_history" ? await unrelated(binding, workspace) : error;
  });
  const result =
    plan.head === head && !plan.stopped ? CURRENT : await applyTo(binding, workspace, status, head, tip, plan);
  if (unstack && workspace.parentId && !plan.stopped) updateWorkspace(binding.host, workspace, { parentId: null });
  return result;
}

/** Brings a workspace up to its parent and its target, and leaves conflict markers where that fails. Runs no hook. */
export const updateFromTarget = (binding: Binding, { item }: Workspace, { unstack = false } = {}): Promise<Update> =>
  withItemLock(binding, item, () => update(binding, findWorkspace(binding, item, undefined), unstack));
