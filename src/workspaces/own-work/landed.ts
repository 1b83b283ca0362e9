// "Is it on the target?"

import { gitDirOf } from "../../git/checkout/worktrees.ts";
import { readGraph } from "../../git/history/graph.ts";
import { changedPaths, contains, isAncestor, mergeBase, resolveCommit, treeOf } from "../../git/history/history.ts";
import { commitsMadeIn } from "../../git/history/reflog.ts";
import { commitsBetween } from "../../git/history/work.ts";
import { mergeCommits } from "../../git/objects/merge.ts";
import { errorCode } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { landedProposals } from "../../store/queue/reports.ts";
import { landedSubmission, lastLandedFrom } from "../../store/queue/submissions.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";
import { examine, type Sample } from "./examine.ts";
import { lastPatchLanded } from "./landed-elsewhere.ts";
import { isEmpty, mergeOwnWork } from "./own-work.ts";

/** Someone may have added to a proposed branch before it was squashed. */
async function isInLandedRequest(
  { host, rig, git }: Binding,
  target: string,
  head: string,
  tip: string,
): Promise<boolean> {
  for (const { head: last, commit } of landedProposals(host, rig.id, target)) {
    if (!commit || !(await resolveCommit(git, last)) || !(await resolveCommit(git, commit))) continue;
    if ((await isAncestor(git, head, last)) && (await isAncestor(git, commit, tip))) return true;
  }
  return false;
}

/** Whether the target has, or has had, all of a head's own work: by ancestry, by record, by tree or by patch id. */
export async function hasLanded(binding: Binding, sample: Sample, tip: string): Promise<boolean> {
  const { host, rig, git } = binding;
  const { head, target, workspace } = sample;
  // A record counts only while the canonical has not been rewound past it.
  const landing = landedSubmission(host, rig.id, target, head)?.commit;
  if (head === tip || (landing && (await contains(git, tip, landing)))) return true;
  const { own } = await examine(binding, sample, tip, "included");
  const objection = own.objection?.code;
  // What a force push took off the target may be this work, of which no other copy is left.
  const last = workspace && lastLandedFrom(host, workspace.id)?.commit;
  const mayBeLost = workspace
    ? objection === "work_undone" && !(last && (await contains(git, tip, last)))
    : own.purged.length > 0;
  if (mayBeLost) return hasSameChanges(binding, head, tip);
  if (isEmpty(own)) return true;
  if (await isInLandedRequest(binding, target, head, tip)) return true;
  if (objection === "landed_differently") return false;
  const [merge, tree] = await Promise.all([
    mergeOwnWork(binding, own, tip).catch((error: unknown) => {
      if (errorCode(error) !== "unrelated_history") throw error;
    }),
    treeOf(git, tip),
  ]);
  if (merge?.kind === "clean" && merge.tree === tree) return true;
  return !own.isRevision && (await lastPatchLanded(git, own.commits, tip)) === head;
}

/** Whether a commit has all the changes of another, by git's history alone. It need not be a target's. */
export async function hasSameChanges({ git, host }: Binding, head: string, tip: string): Promise<boolean> {
  const fork = await mergeBase(git, head, tip);
  if (!fork || fork === head) return fork === head;
  const [merge, tree, graph] = await Promise.all([
    mergeCommits(git, { ours: tip, theirs: head, scratch: host.paths.scratch }),
    treeOf(git, tip),
    readGraph(git, head, tip),
  ]);
  return (
    (merge.kind === "clean" && merge.tree === tree) || (await lastPatchLanded(git, [...graph.values()], tip)) === head
  );
}

/** A workspace that only followed its target has nothing unlanded either, but its work is still to come. */
export async function hasOwnCommit(binding: Binding, workspace: Workspace, head: string): Promise<boolean> {
  const { host, git } = binding;
  if (head === workspace.base) return false;
  if (lastLandedFrom(host, workspace.id)?.commit) return true;
  const made = new Set(commitsMadeIn(gitDirOf(worktreeOf(binding, workspace))));
  const [commits, paths] = await Promise.all([
    commitsBetween(git, workspace.base, head),
    changedPaths(git, workspace.base, head),
  ]);
  return paths.length > 0 && commits.some((commit) => made.has(commit));
}
