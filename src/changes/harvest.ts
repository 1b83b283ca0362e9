// Turns the files that an agent left into a commit, or into the card that says why not. Safe to repeat.

import { appendFileSync, lstatSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { POLICY_FILE } from "../checks/policy/types.ts";
import { disarmed } from "../forges/disarm.ts";
import { dissolveRepositories, restorePath } from "../git/checkout/left-files.ts";
import { snapshotTree } from "../git/checkout/status.ts";
import { gitDirOf, gitIn, operationUnderWay } from "../git/checkout/worktrees.ts";
import { changedPaths, resolveCommit, treeOf } from "../git/history/history.ts";
import { commitAll, committerOf } from "../git/objects/commits.ts";
import { newConflictMarkers } from "../git/objects/conflict-markers.ts";
import { explain } from "../host/errors.ts";
import { readText, unlessMissing } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { oneLine, plainOutput } from "../host/values/text.ts";
import { knownTip } from "../rigs/canonical.ts";
import { signsLandings } from "../settings/settings.ts";
import type { Task } from "../store/apps/changes.ts";
import type { Failure } from "../store/queue/submissions.ts";
import type { Workspace } from "../store/repositories/workspaces.ts";
import { worktreeOf } from "../workspaces/find.ts";
import { baseOf } from "../workspaces/own-work/base.ts";
import * as cards from "./cards.ts";
import type { Conducting } from "./conducting.ts";
import { changeFolder } from "./folder.ts";
import { outputFile } from "./output.ts";
import { REMOVED_ROUTES_FILE } from "./prompts/context.ts";
import { landsByRequest } from "./requests/route.ts";

const ROUTES_BYTES = 32 * 1024;
const LAST_WORDS = 600;

const declarationOf = (host: Host, task: Task): string => join(changeFolder(host, task.changeId), `${task.id}.routes`);

/** Moved out of the workspace, so it is never committed and outlasts a crash. A link could name a file of the host. */
function takeRemovals(host: Host, task: Task, workspace: Workspace): string[] {
  const [left, kept] = [join(workspace.path, REMOVED_ROUTES_FILE), declarationOf(host, task)];
  const entry = unlessMissing(() => lstatSync(left));
  if (entry?.isFile() && entry.size <= ROUTES_BYTES) renameSync(left, kept);
  else rmSync(left, { recursive: true, force: true });
  const lines = (readText(kept) ?? "").matchAll(/^[ \t]*(?:Removes-Route:[ \t]*)?([a-z]+)[ \t]+(\S+)[ \t\r]*$/gim);
  return [...lines].map(([, method, path]) => oneLine(`Removes-Route: ${method} ${path}`));
}

async function commitWork(conducting: Conducting, task: Task, workspace: Workspace): Promise<string | Failure> {
  const { binding, change } = conducting;
  const { host } = binding;
  const worktree = worktreeOf(binding, workspace);
  const [git, gitDir, log] = [gitIn(binding.git, worktree), gitDirOf(worktree), outputFile(host, task, task.attempts)];
  const removals = takeRemovals(host, task, workspace);
  for (const folder of await dissolveRepositories(git, gitDir, workspace.path))
    appendFileSync(log, `\n[slipway: removed ${oneLine(folder)}/.git, so that the folder's files can be committed]\n`);
  const tip = await knownTip(binding, workspace.target);
  const base = await baseOf(binding, workspace, tip);
  let tree = await snapshotTree(git, gitDir);
  const paths = await changedPaths(git, base, tree);
  const isPolicy = (path: string): boolean => path.split("/")[0] === POLICY_FILE;
  if (paths.some(isPolicy)) {
    appendFileSync(log, `\n[slipway: an agent may not change ${POLICY_FILE}, so that edit was undone]\n`);
    await restorePath(git, workspace.path, base, POLICY_FILE);
    tree = await snapshotTree(git, gitDir);
  }
  if (paths.every(isPolicy))
    return cards.emptyDiff(
      plainOutput(readText(log) ?? "")
        .trim()
        .slice(-LAST_WORDS),
    );
  const marked = await newConflictMarkers(git, tree, [task.head ?? base, base]);
  if (marked.length > 0) return cards.markersLeft(marked);
  const head = await resolveCommit(git, "HEAD");
  if (head && tree === (await treeOf(git, head)) && removals.length === 0 && !operationUnderWay(worktree)) return head;
  const trailers = [...removals, `Slipway-Change: ${change.id}`, `Slipway-Task: ${task.key}`];
  const safe = disarmed(task.title);
  const title = safe !== task.title && (await landsByRequest(binding, change)) ? safe : task.title;
  const message = `${task.head === null ? "" : "Repair: "}${title}\n\n${trailers.join("\n")}`;
  const commit = await commitAll(git, message, committerOf(binding.config), await signsLandings(binding.host));
  rmSync(declarationOf(host, task), { force: true });
  return commit;
}

/** Git's words for a file that it cannot take. Any other failure of git is the host's. */
const UNFIT_FILE = /^git add failed: .*(invalid path '|open\(".*"\): Permission denied)/s;

export const harvest = (conducting: Conducting, task: Task, workspace: Workspace): Promise<string | Failure> =>
  commitWork(conducting, task, workspace).catch((error: unknown) => {
    const { message } = explain(error);
    if (UNFIT_FILE.test(message)) return cards.unfitFile(message);
    throw error;
  });
