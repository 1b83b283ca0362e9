// The change's own branch of the canonical.
import { CHANGE_BRANCHES_HINT } from "../forges/site.ts";
import { isAncestor, mergeBase, resolveCommit, updateRefs } from "../git/history/history.ts";
import { pushWithLease } from "../git/remote/push.ts";
import { fault } from "../host/errors.ts";
import type { Binding } from "../rigs/binding.ts";
import { askTip, fetchTip, knownTip } from "../rigs/canonical.ts";
import { type Change, tasksOf, updateChange } from "../store/apps/changes.ts";

const pinOf = ({ id }: Change): string => `refs/slipway/changes/${id}`;

export async function moveBranch({ git, remote }: Binding, branch: string, from: string, to: string): Promise<void> {
  const push = await pushWithLease(git, { remote, branch, from, to });
  if (push.kind === "pushed") return;
  const message = `The canonical did not take the push to ${branch}: ${push.words}`;
  const hint =
    push.kind === "refused" ? CHANGE_BRANCHES_HINT : "Check that your git credentials may push branches there.";
  throw fault("branch_refused", message, hint);
}

/** The branch's last known tip, even after it was deleted. */
export const branchTip = async (binding: Binding, change: Change): Promise<string | undefined> =>
  (await knownTip(binding, change.branch)) ?? resolveCommit(binding.git, pinOf(change));

/** Until a task has landed on it, the branch follows the target. So a retry gains a fix that landed meanwhile. */
export async function openBranch(binding: Binding, change: Change): Promise<void> {
  const { git, host } = binding;
  const { id, branch, target, base } = change;
  const there = (await askTip(binding, branch)) && (await fetchTip(binding, branch));
  const tip = there ?? (await branchTip(binding, change));
  const keep = async (work: string): Promise<void> => (there ? undefined : moveBranch(binding, branch, "", work));
  if (tip && tasksOf(host, id).some(({ state }) => state === "landed")) return keep(tip);
  const wanted = await fetchTip(binding, target);
  // A crash may have come before the record of a task's landing, or of the push below.
  if (tip && base && tip !== base && !(await isAncestor(git, tip, wanted))) return keep(tip);
  if (there !== wanted) await moveBranch(binding, branch, there ?? "", wanted);
  updateChange(host, id, { base: wanted });
}

/** Feedback on a result that was fitted to the target builds on that repair, which the branch does not have yet. */
export async function takeInRepair(binding: Binding, change: Change, head: string): Promise<void> {
  const { git, host } = binding;
  const tip = await fetchTip(binding, change.branch);
  if (!(await isAncestor(git, tip, head))) return;
  if (tip !== head) await moveBranch(binding, change.branch, tip, head);
  const base = await mergeBase(git, await fetchTip(binding, change.target), head);
  if (base) updateChange(host, change.id, { base });
}

/** Keeps a change's commits in the rig, for its diffs and a retry, whatever becomes of its branch. */
export async function pinWork(binding: Binding, change: Change): Promise<void> {
  const heads = tasksOf(binding.host, change.id).map(({ id, state, head }) => [
    `refs/slipway/tasks/${id}`,
    state === "landed" ? null : head,
  ]);
  const tip = (await branchTip(binding, change)) ?? null;
  await updateRefs(binding.git, { ...Object.fromEntries(heads), [pinOf(change)]: tip });
}

/** Only the commit that was pinned is deleted. */
export async function deleteBranch(binding: Binding, change: Change): Promise<void> {
  await pinWork(binding, change);
  const tip = await branchTip(binding, change);
  if (tip && (await askTip(binding, change.branch))) await moveBranch(binding, change.branch, tip, "");
}
