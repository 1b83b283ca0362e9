import { existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import {
  checkOut,
  dropIndexLock,
  gitIn,
  hasIndex,
  linkWorktree,
  registerWorktree,
  unregisterWorktree,
} from "../../git/checkout/worktrees.ts";
import { isAncestor, resolveCommit } from "../../git/history/history.ts";
import { branchesHolding, branchTips, createBranch, deleteBranchAt } from "../../git/refs/branches.ts";
import { ignore } from "../../host/debug.ts";
import { errorCode, refusal } from "../../host/errors.ts";
import { listFolder, realPath, uniqueName } from "../../host/files/files.ts";
import { inQuotes } from "../../host/values/text.ts";
import { requireUnarchived } from "../../rigs/archived.ts";
import type { Binding } from "../../rigs/binding.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { database } from "../../store/database/database.ts";
import {
  deleteWorkspace,
  insertWorkspace,
  updateWorkspace,
  type Workspace,
  workspaceByItem,
  workspacesOf,
} from "../../store/repositories/workspaces.ts";
import { announceStart, recordStart, requireValidHooks } from "../events/announce.ts";
import { isMissing, worktreeOf } from "../find.ts";
import { markActive } from "../idle.ts";
import { recoverWorkspace } from "../kept/recover.ts";
import { withItemLock } from "../locks.ts";
import { mend, register } from "../mend.ts";
import { BRANCH_PATTERNS, checkItem, freeBranch, slugOf } from "../names.ts";
import { adoptSpare, claimSpare } from "../spares/claim.ts";
import { askForSpares } from "../spares/pool.ts";
import { cachePolicy } from "./caches.ts";
import { isStaged, makeRoom } from "./city-folder.ts";
import type { Lack } from "./dependencies.ts";
import { defaultFolder, startFolder } from "./folder.ts";
import { type Populated, populate } from "./populate.ts";
import { leasePort } from "./ports.ts";

export interface StartRequest {
  item: string;
  issue?: number;
  agent?: string;
  /** Refuses a workspace that is another agent's, which `agent` would otherwise take over. */
  ownOnly?: boolean;
  /** An absolute path. */
  path?: string;
  from?: string;
  into?: string;
}

const LONGEST_AGENT = 200;

/** The rig's own copy of the target may lag, so that name means the canonical's, as does any the rig lacks. */
async function resolveBase(binding: Binding, from: string, target: string): Promise<string> {
  const branch = from.startsWith(`${binding.remote}/`) ? from.slice(binding.remote.length + 1) : from;
  const onCanonical = (): Promise<string | undefined> =>
    latestTip(binding, branch).catch((error: unknown) => {
      if (["bad_branch", "unknown_target"].includes(errorCode(error) ?? "")) return undefined;
      throw error;
    });
  const inRig = async (): Promise<string | undefined> => {
    const other = workspaceByItem(binding.host, binding.rig.id, from);
    return (
      (await resolveCommit(binding.git, from)) ?? (other && resolveCommit(binding.git, `refs/heads/${other.branch}`))
    );
  };
  const prefersCanonical = branch !== from || from === target || from === binding.rig.branch;
  const base = prefersCanonical
    ? ((await onCanonical()) ?? (await inRig()))
    : ((await inRig()) ?? (await onCanonical()));
  if (base) return base;
  const message = `${inQuotes(from)} is not a commit of the rig, a workspace or a branch of the canonical.`;
  throw refusal("unknown_ref", message, "Give `--from` one of those. Push a client's own branch first.");
}

/** The workspace that `--from` named by its item or its branch, or else the oldest that has the commit as its own work. */
async function parentOf(
  { git }: Binding,
  from: string,
  base: string,
  tip: string,
  others: readonly Workspace[],
): Promise<Workspace | undefined> {
  const holders = await branchesHolding(git, base, BRANCH_PATTERNS);
  const holding = others.filter(({ branch }) => holders.includes(branch));
  const named = holding.find(({ item, branch }) => from === item || from === branch);
  if (named || holding.length === 0 || (await isAncestor(git, base, tip))) return named;
  for (const other of holding) if (!(await isAncestor(git, base, other.base))) return other;
  return undefined;
}

interface Filled {
  workspace: Workspace;
  /** What is amiss with the dependencies of a new one. */
  lack?: Lack | undefined;
}

async function fill(binding: Binding, workspace: Workspace, tip?: string): Promise<Filled> {
  const [, policy] = await Promise.all([
    checkOut(gitIn(binding.git, worktreeOf(binding, workspace)), "HEAD"),
    // It must not fail first, or the clean-up would race with the checkout. `populate` then reads it again.
    tip === undefined ? undefined : cachePolicy(binding, tip).catch(ignore("the policy is read again later")),
  ]);
  return complete(binding, workspace, { policy });
}

async function complete(binding: Binding, workspace: Workspace, known?: Populated): Promise<Filled> {
  const lack = await populate(binding, workspace, known);
  const { host } = binding;
  return database(host).transaction(() => {
    recordStart(host, workspace);
    return { workspace: updateWorkspace(host, workspace, { state: "ready" }), lack };
  });
}

async function reserve(
  binding: Binding,
  { item, issue, agent, path, from, into }: StartRequest,
): Promise<{ workspace: Workspace; tip: string }> {
  const { host, rig, git } = binding;
  const target = into ?? rig.branch;
  const [tip, branches] = await Promise.all([latestTip(binding, target), branchTips(git, BRANCH_PATTERNS)]);
  const base = from === undefined ? tip : await resolveBase(binding, from, target);
  const parent = from === undefined ? undefined : await parentOf(binding, from, base, tip, workspacesOf(host, rig.id));
  const workspace = await leasePort(host, (port, others) => {
    const reserved = others.filter(({ rigId }) => rigId === rig.id).map(({ branch }) => branch);
    return insertWorkspace(host, {
      rigId: rig.id,
      item,
      state: "starting",
      path: path === undefined ? defaultFolder(binding, item, others) : startFolder(binding, path, others),
      worktree: `slipway-${uniqueName()}`,
      branch: freeBranch(slugOf(item), [...branches.keys(), ...reserved]),
      target,
      base,
      parentId: parent?.id ?? null,
      targetTip: tip,
      port,
      agent: agent || null,
      issue: issue ?? null,
      createdAt: Date.now(),
    });
  });
  return { workspace, tip };
}

async function create(binding: Binding, request: StartRequest): Promise<Filled> {
  const { workspace, tip } = await reserve(binding, request);
  const { path, branch, base } = workspace;
  const worktree = worktreeOf(binding, workspace);
  const folderWasThere = existsSync(path);
  const staged = listFolder(path);
  try {
    if (isStaged(path)) await makeRoom(binding, workspace);
    await createBranch(binding.git, branch, base);
    // A folder that exists may be a shell's current directory, so no rename may replace it.
    const spare = folderWasThere ? undefined : await claimSpare(binding, workspace, tip);
    registerWorktree(worktree, { branch });
    if (!spare) return await fill(binding, workspace, tip);
    adoptSpare(binding, workspace, spare);
    return await complete(binding, workspace, spare);
  } catch (error) {
    // Nobody has been told of the folder, so all that is new in it is this command's.
    const added = listFolder(path).filter((name) => !staged.includes(name) && !(name === ".gc" && staged.length > 0));
    const made = folderWasThere ? added.map((name) => join(path, name)) : [path].filter(existsSync);
    for (const entry of made) rmSync(entry, { recursive: true, force: true });
    unregisterWorktree(worktree);
    await deleteBranchAt(binding.git, branch, base);
    deleteWorkspace(binding.host, workspace.id);
    throw error;
  }
}

async function resume(binding: Binding, workspace: Workspace): Promise<Filled> {
  if (isStaged(workspace.path) && !hasIndex(worktreeOf(binding, workspace))) await makeRoom(binding, workspace);
  await register(binding, workspace);
  const worktree = worktreeOf(binding, workspace);
  dropIndexLock(worktree);
  if (isMissing(workspace)) {
    linkWorktree(worktree);
    return fill(binding, workspace);
  }
  if (!hasIndex(worktree))
    await (await import("../../git/checkout/cut-off-checkout.ts")).completeCheckout(binding.git, worktree);
  return complete(binding, workspace);
}

function warnOfUnusedOptions({ host }: Binding, workspace: Workspace, { path, from, into }: StartRequest): void {
  const unused = [
    path !== undefined && realPath(path) !== workspace.path && "`--path`",
    from !== undefined && "`--from`",
    into !== undefined && into !== workspace.target && "`--into`",
  ].filter(Boolean);
  if (unused.length > 0)
    host.warn(`${inQuotes(workspace.item)} has a workspace already, so ${unused.join(" and ")} changed nothing.`);
}

interface Started extends Filled {
  created: boolean;
  /** The workspace as it was, if it was there. */
  found?: Workspace;
}

type UserRequest = Omit<StartRequest, "item" | "issue"> & { item?: string; issue?: string | number };

/** As `startWorkspace`, from what a user gave: an item, an issue's number, or both. Warns of one that was there. */
export async function startItemOrIssue(binding: Binding, request: UserRequest): Promise<Started> {
  const started = await startNamed(binding, request);
  const { workspace, created, found } = started;
  if (found && !created) await (await import("../owner.ts")).warnOfContents(binding, workspace, found.agent);
  return started;
}

async function startNamed(binding: Binding, { item, issue: given, ...rest }: UserRequest): Promise<Started> {
  if (given === undefined) {
    if (item !== undefined) return startWorkspace(binding, { ...rest, item });
    throw refusal(
      "usage",
      "Neither an item nor an issue was given.",
      "Run `slipway start <item>` or `slipway start --issue N`.",
    );
  }
  const { forgeNumber, withIssueItem } = await import("../requests/issue.ts");
  const issue = forgeNumber(given);
  return withIssueItem(binding, issue, item, (name) => startWorkspace(binding, { ...rest, item: name, issue }));
}

/** Gives an item its workspace: the one that it has, or a new one. */
export async function startWorkspace(binding: Binding, request: StartRequest): Promise<Started> {
  const { item, issue, agent, path } = request;
  checkItem(item);
  requireUnarchived(binding.host, binding.rig.id);
  if (agent !== undefined && (agent.length > LONGEST_AGENT || agent.includes("\0")))
    throw refusal("bad_agent", `An agent's name is text of up to ${LONGEST_AGENT} characters.`, "Shorten `--agent`.");
  await requireValidHooks(binding.host);
  return withItemLock(binding, item, async () => {
    const found = await recoverWorkspace(binding, item);
    if (!found) {
      const filled = await create(binding, request);
      await askForSpares(binding);
      await announceStart(binding, filled.workspace);
      return { ...filled, created: true };
    }
    if (request.ownOnly && agent) (await import("../owner.ts")).refuseOthers(found, agent);
    if (issue && found.issue && found.issue !== issue) {
      const hint = `Name another item, or run \`slipway start --issue ${issue}\`.`;
      throw refusal("other_issue", `The workspace ${inQuotes(item)} belongs to issue #${found.issue}.`, hint);
    }
    const created = found.state === "starting";
    const { workspace, lack }: Filled = created
      ? await resume(binding, found)
      : { workspace: markActive(await mend(binding, found, path)) };
    if (created) await askForSpares(binding);
    warnOfUnusedOptions(binding, workspace, request);
    await announceStart(binding, workspace);
    const fields = { ...(agent && { agent }), ...(issue && { issue }) };
    return {
      workspace: agent || issue ? updateWorkspace(binding.host, workspace, fields) : workspace,
      created,
      found,
      lack,
    };
  });
}
