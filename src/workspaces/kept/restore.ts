import { existsSync, renameSync } from "node:fs";
import { dirname } from "node:path";
import { otherCheckouts } from "../../git/checkout/worktrees.ts";
import { branchTips } from "../../git/refs/branches.ts";
import { errorCode, fault, refusal } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import { firstFree, inQuotes } from "../../host/values/text.ts";
import { requireUnarchived } from "../../rigs/archived.ts";
import type { Binding } from "../../rigs/binding.ts";
import { type Kept, keptById, restorable, updateKept } from "../../store/repositories/kept.ts";
import { insertWorkspace, type Workspace, workspaceByItem } from "../../store/repositories/workspaces.ts";
import { announceStart, requireValidHooks } from "../events/announce.ts";
import { worktreeOf } from "../find.ts";
import { markActive } from "../idle.ts";
import { withItemLock, withKeptLock } from "../locks.ts";
import { mend } from "../mend.ts";
import { BRANCH_PATTERNS, checkItem, commandFor, freeBranch, slugOf } from "../names.ts";
import { badFolder, chosenFolder, isVacant } from "../start/folder.ts";
import { leasePort } from "../start/ports.ts";
import { recoverWorkspace } from "./recover.ts";
import { refill } from "./slim.ts";
import { refillCaches } from "./slim-caches.ts";
import { abandonRestore, completeRestore } from "./unkeep.ts";

export interface RestoreRequest {
  item: string;
  /** Which of the item's removals. The latest, unless told. */
  id?: number;
  /** An absolute path. */
  path?: string;
}

const nothingKept = (item: string, id?: number): Error =>
  refusal(
    "nothing_kept",
    `Nothing is kept of ${inQuotes(item)}${id === undefined ? "" : " under that id"}. A removed workspace is kept for 7 days.`,
    "`slipway list --kept` shows what can be restored.",
  );

/** Its old folder, branch and port, or the next that is free. */
async function reserve(binding: Binding, kept: Kept, chosen: string | undefined): Promise<Workspace> {
  const { host, git } = binding;
  const before = kept.workspace;
  const tips = await branchTips(git, BRANCH_PATTERNS);
  const inUse = otherCheckouts(worktreeOf(binding, before)).some(({ branch }) => branch === before.branch);
  if (!inUse && tips.get(before.branch) === kept.branchTip) tips.delete(before.branch);
  const record = (port: number, others: readonly Workspace[]): Workspace => {
    const isTaken = (path: string): boolean => !isVacant(path) || others.some((other) => other.path === path);
    const path = chosenFolder(binding, chosen ?? firstFree(before.path, isTaken), others);
    const taken = [...tips.keys(), ...others.filter(({ rigId }) => rigId === before.rigId).map(({ branch }) => branch)];
    const branch = freeBranch(slugOf(before.item), taken);
    updateKept(host, kept, { state: "moving" });
    return insertWorkspace(host, { ...before, state: "restoring", path, branch, port });
  };
  return leasePort(host, record, before.port);
}

async function bringBack(binding: Binding, { item, id, path }: RestoreRequest & { id: number }): Promise<Workspace> {
  const { host, git } = binding;
  const found = keptById(host, id);
  if (!found || found.state === "expired") throw nothingKept(item);
  if (!existsSync(found.files))
    throw fault(
      "kept_missing",
      `What was kept of ${inQuotes(item)}, ${found.files}, is missing.`,
      "Bring that folder back, then try again.",
    );
  const kept = updateKept(host, found, { state: "whole" });
  await refill(host, git, kept);
  await refillCaches(binding, kept);
  const workspace = await reserve(binding, kept, path);
  try {
    makeFolder(dirname(workspace.path));
    renameSync(kept.files, workspace.path);
  } catch (error) {
    abandonRestore(binding, workspace, kept);
    throw errorCode(error) === "EXDEV"
      ? badFolder(workspace.path, `is not on the file system of ${kept.files}`)
      : error;
  }
  return completeRestore(binding, workspace, kept);
}

/** Brings a removed workspace back as it was: commits, index, and files that are changed, untracked or ignored. */
export async function restoreWorkspace(binding: Binding, request: RestoreRequest): Promise<Workspace> {
  const { host, rig } = binding;
  const { item, id } = request;
  checkItem(item);
  requireUnarchived(host, rig.id);
  await requireValidHooks(host);
  const announced = async (workspace: Workspace): Promise<Workspace> => {
    await announceStart(binding, workspace);
    return workspace;
  };
  return withItemLock(binding, item, async () => {
    const wasCutOff = workspaceByItem(host, rig.id, item)?.state === "restoring";
    const live = await recoverWorkspace(binding, item);
    if (live && wasCutOff) return announced(await mend(binding, live));
    const kept = restorable(host, rig.id).find((other) => other.item === item && (id === undefined || other.id === id));
    if (live) {
      const hint = kept
        ? `Run ${commandFor("finish", item)}, then ${commandFor("restore", item, "--id", String(kept.id))}.`
        : "Work there: nothing else is kept of it.";
      throw refusal("workspace_exists", `${inQuotes(item)} has a workspace, at ${live.path}.`, hint);
    }
    if (!kept) throw nothingKept(item, id);
    const restored = await withKeptLock(host, kept.id, () => bringBack(binding, { ...request, id: kept.id }));
    return announced(markActive(await mend(binding, restored)));
  });
}
