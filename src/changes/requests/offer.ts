// A change's one request: opening it, keeping it current, and leaving it when the change ends.
import type { Forge, Request } from "../../forges/forge.ts";
import { requireForge } from "../../forges/open.ts";
import { CHANGE_BRANCHES } from "../../forges/site.ts";
import { type Mask, masking, maskOf } from "../../gate/reports/mask.ts";
import { isShared } from "../../gate/requests/move-branch.ts";
import { contains } from "../../git/history/history.ts";
import { committerOf, writeCommit } from "../../git/objects/commits.ts";
import { mergeCommits } from "../../git/objects/merge.ts";
import { pushWithLease } from "../../git/remote/push.ts";
import { refusal } from "../../host/errors.ts";
import { someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { askTip, fetchTip } from "../../rigs/canonical.ts";
import { signsLandings } from "../../settings/settings.ts";
import { type Change, type Offer, updateChange } from "../../store/apps/changes.ts";
import { headsUnder } from "../../workspaces/requests/gate-moves.ts";
import { changesTo, makeOffer } from "../../workspaces/requests/offer.ts";
import { moveBranch } from "../branch.ts";
import { keptValues } from "../variables.ts";
import { changeView } from "../view.ts";
import { descriptionOf, titleOf } from "./description.ts";

/** Not the change's own, which is a target: the gate may have to update or rewrite a request's branch. */
export const requestBranchOf = ({ branch }: Change): string =>
  `slipway-request/${branch.slice(CHANGE_BRANCHES.length)}`;

function maskFor(binding: Binding, change: Change): Mask {
  const [ofRig, ofAgent] = [maskOf(binding), masking(keptValues(binding.host, change.id), [])];
  return (text) => ofRig(ofAgent(text));
}

/** Pushes `head` to the request, and opens one unless one is open. Safe to repeat. */
export async function offerWork(binding: Binding, forge: Forge, change: Change, head: string): Promise<Offer> {
  const { git, host, remote, rig } = binding;
  const [view, mask] = [changeView(host, change), maskFor(binding, change)];
  const hint = "Look at that branch on the forge, and delete it if it holds nothing that you need.";
  const { request } = await makeOffer(
    binding,
    {
      ...{ git, remote, forge, head, identity: rig.identity, branch: requestBranchOf(change), target: change.target },
      ...{ tip: await fetchTip(binding, change.target), targets: [], workspaceId: null },
      hints: { moved: hint, taken: hint },
      title: () => titleOf(view, mask),
    },
    { body: descriptionOf(view, mask), draft: change.offer?.isDrafted ? false : undefined },
  );
  const offer: Offer = { number: request.number, url: request.url, state: request.state, head };
  updateChange(host, change.id, { offer, state: "landing" });
  return offer;
}

/** What someone pushed to the request joins the change's result, which then needs a new approval. */
export async function takeInPushes(binding: Binding, change: Change, head: string): Promise<void> {
  const { git, host, config } = binding;
  const branch = requestBranchOf(change);
  let joined = await fetchTip(binding, branch);
  if (!(await contains(git, joined, head))) {
    const merge = await mergeCommits(git, { ours: head, theirs: joined, scratch: host.paths.scratch });
    if (merge.kind === "conflict") {
      const message = `Someone has pushed to ${branch}, and that conflicts with the change in: ${someOf(merge.paths)}.`;
      throw refusal(
        "branch_moved",
        message,
        `Merge ${change.branch} into that branch and push, or take those commits off it.`,
      );
    }
    const message = "Take in what was pushed to the request";
    joined = await writeCommit(git, {
      tree: merge.tree,
      parents: [head, joined],
      message,
      author: committerOf(config),
      signed: await signsLandings(host),
    });
  }
  updateChange(host, change.id, { head: null, approval: null });
  await moveBranch(binding, change.branch, await fetchTip(binding, change.branch), joined);
}

/** A description that someone has edited stays. */
export async function describeAgain(
  binding: Binding,
  forge: Forge,
  change: Change,
  request: Request,
  draft?: boolean,
): Promise<void> {
  const body = descriptionOf(changeView(binding.host, change), maskFor(binding, change));
  const changes = changesTo(binding.host, request, { body, draft }, "", null);
  if (Object.keys(changes).length > 0) await forge.updateRequest(request.number, changes);
}

/** This closes a request that is open. A branch with someone else's commits or requests stays. */
export async function deleteRequestBranch(binding: Binding, change: Change, offer: Offer): Promise<void> {
  const { number, head } = offer;
  const { git, host, remote } = binding;
  const [branch, forge] = [requestBranchOf(change), await requireForge(binding)];
  const [tip, request] = await Promise.all([askTip(binding, branch), forge.readRequest(number)]);
  if (!tip) return;
  const isSpent =
    request.state === "merged" ? tip === request.head : (await headsUnder(git, remote, tip)).includes(head);
  if (!isSpent || (await isShared(forge, request)))
    return host.warn(`The branch ${branch} stays, since others use it.`);
  const push = await pushWithLease(git, { remote, branch, from: tip, to: "" });
  if (push.kind !== "pushed") return host.warn(`The branch ${branch} stays: ${push.words}`);
  if (request.state === "open") updateChange(host, change.id, { offer: { ...offer, state: "closed" } });
}
