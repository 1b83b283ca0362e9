// The gate's own pushes to a request's branch. Each is recorded first, so that it never passes for someone else's.
import { setTimeout as sleep } from "node:timers/promises";
import type { Forge, Request } from "../../forges/forge.ts";
import type { Site } from "../../forges/site.ts";
import { contains } from "../../git/history/history.ts";
import { isAlias } from "../../git/refs/branches.ts";
import { askBranches, type RemoteBranches } from "../../git/remote/clones.ts";
import { askRef } from "../../git/remote/fetch.ts";
import { type Push, pushRef, pushWithLease } from "../../git/remote/push.ts";
import { fault } from "../../host/errors.ts";
import { shortSha } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { UNREACHABLE, unreachable } from "../../rigs/canonical.ts";
import { amendLineage, type BranchMove } from "../../store/queue/lineage.ts";
import { updateReport } from "../../store/queue/reports.ts";
import { type Submission, submissionById } from "../../store/queue/submissions.ts";
import { isAmong, targetBranches } from "../../workspaces/targets.ts";
import type { Terms } from "./fit.ts";

/** A forge takes note of a push in the background. */
export const PAUSES_MS = [100, 200, 400, 800, 1000, 1500, 2000, 3000, 5000, 8000, 8000];

const ELSEWHERE = "it has no branch that is at its head";

export interface Proposal {
  readonly submission: Submission;
  readonly request: Request;
}

export async function branchesOf(binding: Binding): Promise<RemoteBranches> {
  const answer = await askBranches(binding.git, binding.remote);
  if ("tips" in answer) return answer;
  throw unreachable(binding, answer);
}

/** Whether only a landing may move it. */
export const isTarget = async (binding: Binding, { head }: RemoteBranches, branch: string): Promise<boolean> =>
  isAmong(branch, [...(await targetBranches(binding)), head]) || isAlias(binding.git, binding.remote, branch);

/** Whether other requests come from its branch or go to it. */
export async function isShared(forge: Forge, { number, branch }: Request): Promise<boolean> {
  const others = (await forge.listRequests({ state: "open" })).filter((other) => other.number !== number);
  return others.some((other) => other.target === branch || (other.branch === branch && !other.fromFork));
}

/** The gate rewrites only a branch that it would delete after the landing. */
export const mayRewrite = async (forge: Forge, request: Request): Promise<boolean> =>
  !request.fromFork && !(await isShared(forge, request));

function remoteOf({ remote, rig }: Binding, { slug }: Site, { fromFork, editableFork }: Request): string | undefined {
  if (!fromFork) return remote;
  const at = rig.url.toLowerCase().lastIndexOf(slug.toLowerCase());
  if (at < 0 || !editableFork || !/^\w[\w.-]*(\/\.?\w[\w.-]*)+$/.test(editableFork)) return undefined;
  return rig.url.slice(0, at) + editableFork + rig.url.slice(at + slug.length);
}

/** Throws where it is unknown whether the push arrived. Gives the reason if it did not. */
export function whyNot(push: Push, branch: string): string | undefined {
  if (push.kind === "unknown")
    throw fault(UNREACHABLE, `The push to ${branch} did not go through: ${push.words}`, "Check the network.");
  if (push.kind === "pushed") return undefined;
  return push.kind === "stale" ? ELSEWHERE : push.words;
}

async function awaitHead({ git, remote }: Binding, forge: Forge, number: number, head: string): Promise<void> {
  for (const pause of PAUSES_MS) {
    await sleep(pause);
    const isThere = (await askRef(git, remote, forge.headRef(number))) === head;
    if (isThere && (await forge.readRequest(number)).head === head) return;
  }
  const message = `The forge does not show ${shortSha(head)}, which the gate pushed, as the head of request ${number}.`;
  throw fault("forge_unreachable", message, "Nothing is lost. The gate looks again by itself.");
}

/** Returns once the forge shows the new head, or with the reason why the branch stays as it is. */
export async function moveBranch(
  binding: Binding,
  { forge, site }: Terms,
  { submission, request }: Proposal,
  move: BranchMove,
): Promise<string | undefined> {
  const { git, host } = binding;
  const { number, branch, head: from } = request;
  const remote = remoteOf(binding, site, request);
  if (!remote) return "its fork does not allow edits by maintainers";
  const branches = request.fromFork ? undefined : await branchesOf(binding);
  // A request that was opened by a push to `refs/for/` has no branch at all.
  if (branches && branches.tips.get(branch) !== from) return ELSEWHERE;
  if (branches && (await isTarget(binding, branches, branch))) return "only a landing may move its branch";
  if (!(await contains(git, move.commit, submission.head))) {
    // The request's own ref follows its branch, so nothing else on the forge would keep the author's commits.
    const ref = `refs/slipway/requests/${number}/${submission.head}`;
    const unkept = whyNot(await pushRef(git, { remote, ref, from: "", to: submission.head }), ref);
    if (unkept) return unkept;
  }
  const { moves = [] } = submission.lineage;
  amendLineage(host, submission.id, { moves: [...moves, move] });
  const push = await pushWithLease(git, { remote, branch, from, to: move.commit });
  // To git, a fork that turns this account away looks like one that is down. Neither is a reason to hold the queue.
  if (request.fromFork && push.kind === "unknown") return push.words;
  const unmoved = whyNot(push, branch);
  // If it was withdrawn meanwhile, its report may have looked at the branch too early to restore it.
  if (submissionById(host, submission.id)?.endedAt) updateReport(host, submission.id, { told: null });
  if (unmoved) amendLineage(host, submission.id, { moves });
  else await awaitHead(binding, forge, number, move.commit);
  return unmoved;
}
