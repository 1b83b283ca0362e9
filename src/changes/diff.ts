import { changedPaths, mergeBase, resolveCommit } from "../git/history/history.ts";
import { patchBetween } from "../git/history/work.ts";
import { clip } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { knownTip } from "../rigs/canonical.ts";
import type { Change, Task } from "../store/apps/changes.ts";
import { submissionByCommit } from "../store/queue/submissions.ts";
import { workspaceByItem } from "../store/repositories/workspaces.ts";
import { diffWorkspace, type Work } from "../workspaces/edit/diff.ts";
import { problemWith } from "../workspaces/find.ts";
import { branchTip } from "./branch.ts";
import { findTask } from "./output.ts";
import { lastSubmission } from "./submissions.ts";

const PATCH_LIMIT = 1024 * 1024;

export interface ChangeDiff {
  readonly paths: readonly string[];
  readonly patch: string;
  /** Whether the patch was cut at 1 MiB. */
  readonly truncated: boolean;
}

async function between({ git }: Binding, from: string, to: string): Promise<Work | undefined> {
  const base = await resolveCommit(git, from);
  if (!base) return undefined;
  const [paths, patch] = await Promise.all([changedPaths(git, base, to), patchBetween(git, base, to, false)]);
  return { base, paths, patch };
}

/** What it landed, or else what its workspace holds now, or else its last commit. */
export async function taskWork(binding: Binding, change: Change, task: Task): Promise<Work | undefined> {
  const { host, rig } = binding;
  const landed = lastSubmission(host, task);
  if (landed?.commit) return between(binding, landed.landedOn ?? `${landed.commit}^`, landed.commit);
  const workspace = task.item === null ? undefined : workspaceByItem(host, rig.id, task.item);
  if (workspace && !problemWith(binding, workspace)) return diffWorkspace(binding, workspace);
  if (task.head === null) return undefined;
  const tip = await (task.isFinal ? knownTip(binding, change.target) : branchTip(binding, change));
  const base = tip && (await mergeBase(binding.git, tip, task.head));
  return base ? between(binding, base, task.head) : undefined;
}

async function wholeWork(binding: Binding, change: Change): Promise<Work | undefined> {
  const { commit, head } = change;
  const landedOn = commit && submissionByCommit(binding.host, change.rigId, commit)?.landedOn;
  // A forge that rebased the work names only its last commit.
  if (commit && (landedOn || !change.offer?.mergedAs)) return between(binding, landedOn ?? `${commit}^`, commit);
  const tip = head ?? (await branchTip(binding, change));
  // A repair or a push may have merged the target in. What that brought is not the change's work, and what it undid is.
  const target = head !== null && !commit && (await knownTip(binding, change.target));
  const base = target ? await mergeBase(binding.git, target, head) : change.base;
  return base && tip ? between(binding, base, tip) : undefined;
}

/** With a task's key, that task's work. Without, what the change landed, or showed for approval, or has on its branch so far. */
export async function changeDiff(binding: Binding, change: Change, key?: string): Promise<ChangeDiff> {
  const work = await (key === undefined
    ? wholeWork(binding, change)
    : taskWork(binding, change, findTask(binding.host, change, key)));
  const patch = work?.patch.toString() ?? "";
  const shown = clip(patch, PATCH_LIMIT);
  return { paths: work?.paths ?? [], patch: shown, truncated: shown !== patch };
}
