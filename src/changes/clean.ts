// Takes away what an ended change leaves: its workspaces, its caches and its branch.

import { targetFolder } from "../checks/caches/shelf.ts";
import { explain, refusal } from "../host/errors.ts";
import { moveToTrash } from "../host/files/trash.ts";
import { SECOND } from "../host/values/duration.ts";
import { inQuotes } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { askTip, fetchTip } from "../rigs/canonical.ts";
import { type Change, changeById, conductorLock, type Task, tasksOf } from "../store/apps/changes.ts";
import { acquireLock } from "../store/processes/locks.ts";
import { workspaceByItem } from "../store/repositories/workspaces.ts";
import { finishWorkspace } from "../workspaces/finish/finish.ts";
import { deleteBranch } from "./branch.ts";
import { deleteRequestBranch } from "./requests/offer.ts";

/** Forced, since the task's commits are the work. `restore` still brings the rest back. */
async function finish(binding: Binding, { item }: Task): Promise<void> {
  const workspace = item === null ? undefined : workspaceByItem(binding.host, binding.rig.id, item);
  if (workspace) await finishWorkspace(binding, workspace, { force: true });
}

/** For a task that has landed, whose workspace must not hold up the change. */
export const finishTask = (binding: Binding, task: Task): Promise<void> =>
  finish(binding, task).catch((error: unknown) =>
    binding.host.warn(`The workspace ${inQuotes(task.item ?? task.key)} stays: ${explain(error).message}`),
  );

export async function cleanUp(binding: Binding, change: Change, finishOne = finishTask): Promise<void> {
  for (const task of tasksOf(binding.host, change.id)) await finishOne(binding, task);
  moveToTrash(binding.host, targetFolder(binding, change.branch));
  await deleteBranch(binding, change);
}

/** Its commits stay in the rig, so it can still be shown and retried. Safe to repeat. */
export async function cleanChange(binding: Binding, change: Change): Promise<void> {
  const { host } = binding;
  const { id, branch } = change;
  const hasEnded = (): boolean => changeById(host, id)?.endedAt !== null;
  // With the conductor's lock, a retry that comes meanwhile starts only afterwards.
  const lock = hasEnded() ? await acquireLock(host, conductorLock(id), 10 * SECOND) : undefined;
  try {
    if (!lock || !hasEnded())
      throw refusal("change_open", `Change ${id} has not ended.`, `\`slipway change --cancel ${id}\` ends it.`);
    // What someone else pushed to the branch is kept too.
    if (await askTip(binding, branch)) await fetchTip(binding, branch);
    await cleanUp(binding, change, finish);
    // The gate deletes the branch of a request that it has landed, once it has told the forge.
    if (change.offer && change.state !== "landed") await deleteRequestBranch(binding, change, change.offer);
  } finally {
    lock?.release();
  }
}
