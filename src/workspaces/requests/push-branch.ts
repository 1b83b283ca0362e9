import { workflowHint } from "../../forges/github/workflow-push.ts";
import { type Git, gitWords } from "../../git/git.ts";
import { contains, resolveCommit } from "../../git/history/history.ts";
import { askBranches, type RemoteBranches } from "../../git/remote/clones.ts";
import { uploadLfsObjects } from "../../git/remote/lfs.ts";
import { pushWithLease } from "../../git/remote/push.ts";
import { fault, refusal, type SlipwayError } from "../../host/errors.ts";
import { shortSha } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { lastPush, recordPush } from "../../store/repositories/pushes.ts";
import { hasLanded } from "../own-work/landed.ts";
import { isAmong } from "../targets.ts";
import { headsUnder } from "./gate-moves.ts";

/** A repository on a forge, as git in the rig reaches it. */
export interface Destination {
  readonly git: Git;
  readonly remote: string;
  readonly identity: string;
}

export interface BranchPush extends Destination {
  readonly branch: string;
  readonly head: string;
  /** The branch that the request aims at, and its tip. */
  readonly target: string;
  readonly tip: string;
  /** The destination's other branches that no request's push may move. */
  readonly targets: readonly string[];
  readonly workspaceId: number | null;
  /** The way out when the branch has others' commits, and when it is someone else's. */
  readonly hints: Readonly<Record<"moved" | "taken", string>>;
}

const AGAIN = "Check the network and your git credentials, then run the command again. Nothing is lost.";

export const branchTaken = ({ identity, branch, hints }: BranchPush, detail: string): SlipwayError =>
  refusal("branch_taken", `${identity} has a branch ${branch} that holds other work. ${detail}`, hints.taken);

const branchMoved = ({ identity, branch, hints }: BranchPush): SlipwayError =>
  refusal("branch_moved", `Someone else has pushed to ${branch} on ${identity}. It was left as it is.`, hints.moved);

export async function branchesAt({ git, remote, identity }: Destination): Promise<RemoteBranches> {
  const answer = await askBranches(git, remote);
  if ("tips" in answer) return answer;
  throw fault("forge_unreachable", `${identity} did not answer: ${gitWords(answer)}`, AGAIN);
}

/** Replaces only what Slipway pushed for the same work, or what `head` holds. Returns whether the branch moved. */
export async function pushBranch(binding: Binding, push: BranchPush): Promise<boolean> {
  const { git, remote, identity, branch, head, target, tip, workspaceId } = push;
  const branches = await branchesAt(push);
  if (isAmong(branch, [target, branches.head, ...push.targets])) {
    const message = `${branch} is a target or default branch of ${identity}, so only a landing may move it.`;
    throw refusal("target_branch", message, push.hints.taken);
  }
  const key = { rigId: binding.rig.id, identity, branch };
  const [there, last] = [branches.tips.get(branch), lastPush(binding.host, key)];
  const record = (pushed: string | null, pushing: string | null): void =>
    recordPush(binding.host, { ...key, workspaceId, pushed, pushing });
  const isSameWork = last?.workspaceId === workspaceId;
  const isHere = there !== undefined && (await resolveCommit(git, there)) !== undefined;
  const isMoved = there !== undefined && isSameWork && ![head, last?.pushed, last?.pushing].includes(there);
  const under = isMoved ? await headsUnder(git, remote, there) : there ? [there] : [];
  // A gate has updated this very head, and may be waiting for the forge's checks of that.
  if (there !== head && under.includes(head)) return false;
  const isOurs =
    there !== undefined &&
    under.some((commit) => commit === last?.pushed || commit === last?.pushing) &&
    // An earlier workspace of the same name may have left work that exists nowhere else.
    (isSameWork || (isHere && (await hasLanded(binding, { item: branch, target, head: there }, tip))));
  const isHeld = async () => (await Promise.all(under.map((commit) => contains(git, head, commit)))).includes(true);
  if (there && !isOurs && !(await isHeld()))
    throw isSameWork ? branchMoved(push) : branchTaken(push, `It was left at ${shortSha(there)}.`);
  if (there !== head) {
    await uploadLfsObjects(git, remote, head);
    record(isOurs ? there : null, head);
    const result = await pushWithLease(git, { remote, branch, from: there ?? "", to: head });
    if (result.kind === "stale") throw branchMoved(push);
    if (result.kind === "refused") {
      const message = `${identity} refused the push to ${branch}: ${result.words}`;
      const hint = workflowHint(result.words) ?? "Check its branch rules, and that your account may push there.";
      throw refusal("push_refused", message, hint);
    }
    if (result.kind === "unknown")
      throw fault("forge_unreachable", `The push to ${identity} did not go through: ${result.words}`, AGAIN);
  }
  record(head, null);
  return there !== head;
}
