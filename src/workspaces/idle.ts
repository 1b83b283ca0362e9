import { lstatSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { gitDirOf } from "../git/checkout/worktrees.ts";
import { listFolder, unlessMissing } from "../host/files/files.ts";
import type { Binding } from "../rigs/binding.ts";
import { lastLandedFrom } from "../store/queue/submissions.ts";
import type { Workspace } from "../store/repositories/workspaces.ts";
import { worktreeOf } from "./find.ts";

/** Someone has just been handed this workspace, so `gc` must not take it for idle. */
export function markActive(workspace: Workspace): Workspace {
  utimesSync(workspace.path, new Date(), new Date());
  return workspace;
}

function changedSince(path: string, time: number): boolean {
  const entry = unlessMissing(() => lstatSync(path));
  if (!entry) return false;
  return (
    entry.mtimeMs > time ||
    (entry.isDirectory() && listFolder(path).some((name) => changedSince(join(path, name), time)))
  );
}

/** Whether it landed, committed or changed any file, ignored ones included, after `time`. */
export function activeSince(binding: Binding, workspace: Workspace, time: number): boolean {
  const gitDir = gitDirOf(worktreeOf(binding, workspace));
  if ((lastLandedFrom(binding.host, workspace.id)?.endedAt ?? 0) > time) return true;
  return [join(gitDir, "HEAD"), join(gitDir, "logs/HEAD"), workspace.path].some((path) => changedSince(path, time));
}
