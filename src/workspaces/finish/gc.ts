import { availableParallelism } from "node:os";
import { readStatus } from "../../git/checkout/status.ts";
import { gitIn } from "../../git/checkout/worktrees.ts";
import { mapLimited } from "../../host/concurrency.ts";
import { explain } from "../../host/errors.ts";
import { formatDuration } from "../../host/values/duration.ts";
import { inQuotes } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { requestChores } from "../../runner-client/summon.ts";
import { loadSettings } from "../../settings/settings.ts";
import { type Workspace, workspacesOf } from "../../store/repositories/workspaces.ts";
import { problemWith, worktreeOf } from "../find.ts";
import { activeSince } from "../idle.ts";
import { type Heads, keep, readHeads } from "../kept/keep.ts";
import { recoverWorkspace } from "../kept/recover.ts";
import { withItemLock } from "../locks.ts";
import { hasOwnCommit } from "../own-work/landed.ts";
import {
  checkoutFolders,
  foreignCheckout,
  lastTip,
  liveProcess,
  openSubmission,
  uncommittedWork,
  unlandedWork,
} from "./obstacles.ts";

export interface Reaping {
  /** The items. */
  readonly removed: string[];
  readonly kept: { item: string; reason: string }[];
}

interface Rules {
  readonly idleMs: number;
  /** Read once for all workspaces, their own folders included, so a finding is confirmed before it counts. */
  readonly checkouts: readonly string[];
  readonly tip: () => Promise<string | undefined>;
}

async function reasonToKeep(
  binding: Binding,
  workspace: Workspace,
  heads: Heads,
  rules: Rules,
): Promise<string | undefined> {
  const others = rules.checkouts.filter((folder) => folder !== workspace.path);
  const unfinished =
    problemWith(binding, workspace) ??
    (foreignCheckout(binding, workspace, others) && foreignCheckout(binding, workspace)) ??
    uncommittedWork(binding, workspace, await readStatus(gitIn(binding.git, worktreeOf(binding, workspace)))) ??
    openSubmission(binding, workspace) ??
    (await unlandedWork(binding, workspace, [heads.head, heads.branchTip], [rules.tip]));
  if (unfinished) return unfinished.message;
  if (!heads.head || !(await hasOwnCommit(binding, workspace, heads.head)))
    return `${inQuotes(workspace.item)} has not landed a commit of its own yet.`;
  if (activeSince(binding, workspace, Date.now() - rules.idleMs))
    return `${inQuotes(workspace.item)} has landed, but has not been idle for ${formatDuration(rules.idleMs)}.`;
  return (await liveProcess(binding, workspace, "count"))?.message;
}

/** Removes the workspaces whose work is done, as `finish` would, and says why each other one stays. */
export async function reapWorkspaces(binding: Binding, { dryRun = false } = {}): Promise<Reaping> {
  const { host, rig } = binding;
  const idleMs = (await loadSettings(host)).workspaces.idle;
  const tips = new Map<string, Promise<string | undefined>>();
  const tipOf = (target: string): Promise<string | undefined> => {
    const tip = tips.get(target) ?? lastTip(binding, target);
    tips.set(target, tip);
    return tip;
  };
  const checkouts = checkoutFolders(binding);
  const reap = async (listed: Workspace): Promise<string | undefined> => {
    const workspace = dryRun ? listed : await recoverWorkspace(binding, listed.item);
    if (!workspace) return undefined;
    const heads = await readHeads(binding, workspace);
    const reason = await reasonToKeep(binding, workspace, heads, {
      idleMs,
      checkouts,
      tip: () => tipOf(workspace.target),
    });
    if (reason || dryRun) return reason;
    // A checkout may have been made inside it since they were read.
    const foreign = foreignCheckout(binding, workspace);
    if (!foreign) await keep(binding, workspace, heads);
    return foreign?.message;
  };
  const workspaces = workspacesOf(host, rig.id);
  // Removals go one by one, since each changes what the next may be stacked on.
  const reasons = await mapLimited(workspaces, dryRun ? 2 * availableParallelism() : 1, (workspace) =>
    withItemLock(binding, workspace.item, () => reap(workspace)).catch((error) => explain(error).message),
  );
  const reaping: Reaping = { removed: [], kept: [] };
  for (const [index, { item }] of workspaces.entries()) {
    const reason = reasons[index];
    if (reason) reaping.kept.push({ item, reason });
    else reaping.removed.push(item);
  }
  if (!dryRun) requestChores(host);
  return reaping;
}
