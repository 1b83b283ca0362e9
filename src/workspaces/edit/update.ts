import { existsSync, lstatSync, rmSync } from "node:fs";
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
import { isDiskFull, readText, unlessMissing, writeAtomically } from "../../host/files/files.ts";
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
  /** The files that `[[regenerate]]` rules rebuilt. */
  readonly regenerated: readonly string[];
  /** Why such a rule left its files in conflict, with its output. */
  readonly failure: string | null;
}

const CURRENT: Update = {
  outcome: "current",
  paths: [],
  incoming: [],
  restacked: false,
  regenerated: [],
  failure: null,
};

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

/** An update that is being written into the checkout. It is kept in a file meanwhile, so a killed one can be completed. */
interface Pending extends CatchUp {
  readonly from: string;
}

const pendingFile = (binding: Binding, workspace: Workspace): string =>
  join(gitDirOf(worktreeOf(binding, workspace)), "slipway-update");

const treeOfPlan = ({ head, stopped }: CatchUp): string => stopped?.conflict.tree ?? head;

async function pathsOf(git: Git, pending: Pending): Promise<string[]> {
  const changed = await changedPaths(git, pending.from, treeOfPlan(pending));
  return [...new Set([...changed, ...(pending.stopped?.conflict.paths ?? [])])].sort();
}

function notSwitched(binding: Binding, workspace: Workspace, words: string): SlipwayError {
  const { item, path, target } = workspace;
  const cause = `Git did not merge ${target} into ${inQuotes(item)}: ${words}`;
  const lock = join(gitDirOf(worktreeOf(binding, workspace)), "index.lock");
  if (existsSync(lock)) return gitLocked(cause, lock);
  const hint = `Remove that cause, then run ${commandFor("update", item)}.`;
  return isDiskFull(path) ? diskFull(cause) : refusal("merge_refused", cause, hint);
}

/** Takes the steps that `status` shows to be left. */
async function write(binding: Binding, workspace: Workspace, status: Status, pending: Pending): Promise<Update> {
  const { from, head, stopped, isOwn, isRestacked = false } = pending;
  const worktree = worktreeOf(binding, workspace);
  const [git, tree, paths] = [gitIn(binding.git, worktree), treeOfPlan(pending), stopped?.conflict.paths ?? []];
  if (status.head === from && status.unmerged.length === 0) {
    const words = await switchFiles(git, tree);
    // With nothing staged, nothing has begun.
    if (words && (await stagedPaths(git)).length === 0) rmSync(pendingFile(binding, workspace));
    if (words) throw notSwitched(binding, workspace, words);
    // These words tell later which commits were made here.
    const how = !isOwn ? "update" : isRestacked ? "update (pick)" : "commit (merge)";
    if (head !== from) await moveHead(git, from, head, `${how}: slipway update`);
  }
  if (stopped) {
    await markUnmerged(git, stopped.conflict);
    beginMerge(gitDirOf(worktree), stopped.other, stopped.message);
  }
  rmSync(pendingFile(binding, workspace));
  const incoming = await pathsOf(git, pending);
  await moveSubmodules(
    binding,
    workspace,
    tree,
    incoming.filter((changed) => !paths.includes(changed)),
  );
  const { regenerated = [], failure = null } = pending.rebuilding ?? {};
  return { outcome: stopped ? "conflict" : "merged", paths, incoming, restacked: isRestacked, regenerated, failure };
}

async function begin(binding: Binding, workspace: Workspace, status: Status, pending: Pending): Promise<Update> {
  const { item, path } = workspace;
  const git = gitIn(binding.git, worktreeOf(binding, workspace));
  const isFastForward = !pending.isOwn && !pending.stopped;
  const blocking = await inTheWay(git, path, status, treeOfPlan(pending), await pathsOf(git, pending), isFastForward);
  if (blocking.length > 0) {
    const message = `${inQuotes(item)} has uncommitted work in the way of the merge: ${someOf(blocking)}.`;
    throw refusal("uncommitted_work", message, `Commit it, or move it aside, then run ${commandFor("update", item)}.`);
  }
  writeAtomically(pendingFile(binding, workspace), JSON.stringify(pending));
  return write(binding, workspace, status, pending);
}

/** Completes an update that was killed, if it had changed anything and the workspace has not moved on since. */
async function resume(binding: Binding, workspace: Workspace): Promise<void> {
  const file = pendingFile(binding, workspace);
  const pending: Pending | null = JSON.parse(readText(file) ?? "null");
  if (!pending) return;
  const worktree = worktreeOf(binding, workspace);
  const git = gitIn(binding.git, worktree);
  const [status, staged] = await Promise.all([readStatus(git), stagedPaths(git)]);
  const isHalfDone = [pending.from, pending.head].includes(status.head ?? "") && staged.length > 0;
  if (isHalfDone && !operationUnderWay(worktree)) await write(binding, workspace, status, pending);
  else rmSync(file);
}

async function update(binding: Binding, workspace: Workspace, unstack: boolean, signal?: AbortSignal): Promise<Update> {
  const { item, path, target } = workspace;
  const worktree = worktreeOf(binding, workspace);
  await resume(binding, workspace);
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
  const plan = await catchUp({ binding, workspace, tip, signal }, head, unstack).catch(async (error: unknown) => {
    throw errorCode(error) === "unrelated_history" ? await unrelated(binding, workspace) : error;
  });
  // A rule may run for minutes, while the author goes on working.
  const now = plan.rebuilding ? await readStatus(gitIn(binding.git, worktree)) : status;
  if (now.head !== head || operationUnderWay(worktree)) return update(binding, workspace, unstack, signal);
  const result =
    plan.head === head && !plan.stopped ? CURRENT : await begin(binding, workspace, now, { ...plan, from: head });
  if (unstack && workspace.parentId && !plan.stopped) updateWorkspace(binding.host, workspace, { parentId: null });
  return result;
}

/** Brings a workspace up to its parent and its target, and leaves conflict markers where that fails. Runs no hook. */
export const updateFromTarget = (
  binding: Binding,
  { item }: Workspace,
  { unstack = false, signal }: { unstack?: boolean; signal?: AbortSignal } = {},
): Promise<Update> =>
  withItemLock(binding, item, () => update(binding, findWorkspace(binding, item, undefined), unstack, signal));
