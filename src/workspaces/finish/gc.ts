import { readStatus } from "../../git/checkout/status.ts";
import { gitIn } from "../../git/checkout/worktrees.ts";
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
import { foreignCheckout, lastTip, liveProcess, openSubmission, uncommittedWork, unlandedWork } from "./obstacles.ts";

export interface Reaping {
  /** The items. */
  readonly removed: string[];
  readonly kept: { item: string; reason: string }[];
}

interface Rules {
  readonly idleMs: number;
  readonly tip: () => Promise<string | undefined>;
}

async function reasonToKeep(
  binding: Binding,
  workspace: Workspace,
  heads: Heads,
  rules: Rules,
): Promise<string | undefined> {
  const unfinished =
    problemWith(binding, workspace) ??
    foreignCheckout(binding, workspace) ??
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
  const reap = async (listed: Workspace): Promise<string | undefined> => {
    const workspace = dryRun ? listed : await recoverWorkspace(binding, listed.item);
    if (!workspace) return undefined;
    const heads = await readHeads(binding, workspace);
    const reason = await reasonToKeep(binding, workspace, heads, { idleMs, tip: () => tipOf(workspace.target) });
    if (!reason && !dryRun) await keep(binding, workspace, heads);
    return reason;
  };
  const reaping: Reaping = { removed: [], kept: [] };
  for (const workspace of workspacesOf(host, rig.id)) {
    const { item } = workspace;
    const reason = await withItemLock(binding, item, () => reap(workspace)).catch((error) => explain(error).message);
    if (reason) reaping.kept.push({ item, reason });
    else reaping.removed.push(item);
  }
  if (!dryRun) requestChores(host);
  return reaping;
}
