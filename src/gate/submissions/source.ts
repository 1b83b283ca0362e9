// What `land` and `check` submit: a workspace's head, a branch of the rig, or a client's HEAD.

import { basename } from "node:path";
import { readStatus, type Status, snapshotTree } from "../../git/checkout/status.ts";
import { gitDirOf, gitIn, mergeHeads } from "../../git/checkout/worktrees.ts";
import { remotesOf } from "../../git/config.ts";
import type { Git } from "../../git/git.ts";
import { isBranchName, resolveCommit } from "../../git/history/history.ts";
import { writeCommit } from "../../git/objects/commits.ts";
import { fetchCommit } from "../../git/remote/fetch.ts";
import { copyLfsObjects } from "../../git/remote/lfs.ts";
import { openRepository } from "../../git/repository.ts";
import { ignore } from "../../host/debug.ts";
import { refusal } from "../../host/errors.ts";
import { inQuotes, someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { identityOf } from "../../rigs/identity.ts";
import type { Location } from "../../rigs/locate.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { type Workspace, workspacesOf } from "../../store/repositories/workspaces.ts";
import { committedHead } from "../../workspaces/edit/committed.ts";
import { findWorkspace, worktreeOf } from "../../workspaces/find.ts";
import type { Origin } from "../../workspaces/own-work/examine.ts";

export type Admission = Pick<Submission, "request" | "label" | "awaiting"> & Partial<Pick<Submission, "lineage">>;

export interface Source {
  readonly item: string;
  readonly head: string;
  readonly workspace?: Workspace;
  readonly origin?: Origin;
  /** The request that has this head, once it has met the forge's rules. */
  readonly admission?: Admission;
  /** The scan of the workspace's files, still under way. It refuses uncommitted work, and has the last word on the head. */
  readonly scan?: Promise<string>;
}

export interface SourceRequest {
  readonly kind: Submission["kind"];
  readonly item?: string;
  readonly branch?: string;
  readonly here?: Location;
}

function headOf({ head }: Status, folder: string): string {
  if (head) return head;
  throw refusal("no_commit", `${folder} has no commit yet.`, "Commit the work first.");
}

export const UNCOMMITTED = "Uncommitted work";

/** A commit of the checkout as it is now, with the other side of a merge that is under way. */
async function snapshot(git: Git, gitDir: string, head: string, status: Status): Promise<string> {
  const merging = mergeHeads(gitDir);
  if (status.changed.length + merging.length === 0) return head;
  const tree = await snapshotTree(git, gitDir);
  return writeCommit(git, { tree, parents: [head, ...merging], message: UNCOMMITTED });
}

async function fromWorkspace(binding: Binding, { kind, item, here }: SourceRequest): Promise<Source> {
  const workspace = findWorkspace(binding, item, here);
  if (kind === "land") {
    const hint = `Only commits land. Commit in ${workspace.path}, or try the work as it is with \`slipway check\`.`;
    const scan = committedHead(binding, workspace, hint);
    scan.catch(ignore("awaited before anything is queued"));
    const head = (await resolveCommit(binding.git, `refs/heads/${workspace.branch}`)) ?? (await scan);
    return { item: workspace.item, workspace, head, scan };
  }
  const worktree = worktreeOf(binding, workspace);
  const git = gitIn(binding.git, worktree);
  const status = await readStatus(git);
  const head = await snapshot(git, gitDirOf(worktree), headOf(status, workspace.path), status);
  return { item: workspace.item, workspace, head };
}

async function fromClient(binding: Binding, kind: Submission["kind"], { checkout }: Location): Promise<Source> {
  const { gitDir, commonDir, root } = checkout;
  if (!root) throw refusal("no_workspace", "The current directory is not in a work tree.", "Name an item or a branch.");
  const { git, config } = await openRepository(binding.host.env, { gitDir, workTree: root });
  const status = await readStatus(git);
  const committed = headOf(status, root);
  if (kind === "land" && status.changed.length > 0) {
    binding.host.warn(`This submits HEAD, without the uncommitted changes: ${someOf(status.changed)}.`);
  }
  const head = kind === "check" ? await snapshot(git, gitDir, committed, status) : committed;
  await fetchCommit(binding.git, commonDir, head);
  copyLfsObjects(commonDir, binding.gitDir);
  const remote = remotesOf(config).find(({ url }) => identityOf(url, root) === binding.rig.identity)?.name;
  const origin = { gitDir: status.branch ? commonDir : gitDir, branch: status.branch, remote };
  return { item: status.branch ?? basename(root), head, origin };
}

async function fromBranch({ git, gitDir, host, rig }: Binding, branch: string): Promise<Source> {
  const head = (await isBranchName(git, branch)) && (await resolveCommit(git, `refs/heads/${branch}`));
  if (!head) {
    const hint = `\`git -C ${rig.path} branch\` lists them. In a client, check the branch out and run \`slipway land\`.`;
    throw refusal("unknown_branch", `The rig ${rig.name} has no branch ${inQuotes(branch)}.`, hint);
  }
  const workspace = workspacesOf(host, rig.id).find((candidate) => candidate.branch === branch);
  return { item: workspace?.item ?? branch, head, workspace, origin: { gitDir, branch } };
}

export function findSource(binding: Binding, request: SourceRequest): Promise<Source> {
  const { kind, item, branch, here } = request;
  if (branch !== undefined && item !== undefined) {
    throw refusal("usage", "Both an item and `--branch` were given.", "Name only one of them.");
  }
  if (branch !== undefined) return fromBranch(binding, branch);
  return item === undefined && here && !here.sharesRig
    ? fromClient(binding, kind, here)
    : fromWorkspace(binding, request);
}
