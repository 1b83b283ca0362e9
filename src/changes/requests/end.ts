// What the end of a change means for its request.
import { requireForge } from "../../forges/open.ts";
import { follow } from "../../gate/landing/complete.ts";
import type { Host } from "../../host/host.ts";
import type { Binding } from "../../rigs/binding.ts";
import { fetchTip } from "../../rigs/canonical.ts";
import { type Change, neededTasksOf, type Offer, updateChange } from "../../store/apps/changes.ts";
import { lastPush } from "../../store/repositories/pushes.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import { branchTip } from "../branch.ts";
import { deleteRequestBranch, describeAgain, requestBranchOf } from "./offer.ts";
import { arrivalOf } from "./standing.ts";

/** A crash may have come between opening it and the record of that, but its push is recorded first. */
export const mayHaveRequest = (host: Host, change: Change): boolean =>
  lastPush(host, {
    rigId: change.rigId,
    identity: rigById(host, change.rigId)?.identity ?? "",
    branch: requestBranchOf(change),
  }) !== undefined;

async function findOffer(binding: Binding, change: Change): Promise<Offer | undefined> {
  const forge = await requireForge(binding);
  const [found] = await forge.listRequests({ state: "open", branch: requestBranchOf(change) });
  return found && { number: found.number, url: found.url, state: found.state, head: found.head };
}

/** For a change that is about to fail or be cancelled: someone may just have merged all its work. */
export async function lookAtRequest(binding: Binding, change: Change): Promise<void> {
  const { host } = binding;
  const offer = change.offer ?? (await findOffer(binding, change));
  if (!offer) return;
  const request = await (await requireForge(binding)).readRequest(offer.number);
  const isWhole =
    neededTasksOf(host, change).every(({ state }) => state === "landed") &&
    (await branchTip(binding, change)) === offer.head;
  const mergedAs =
    isWhole && request.state !== "open" ? await arrivalOf(binding, change, offer.head, request) : undefined;
  updateChange(host, change.id, { offer: { ...offer, state: request.state, mergedAs } });
}

/** `ended` is the change as it will be stored. A cancelled one's request becomes a draft, so that nobody merges it. */
export async function leaveRequest(binding: Binding, ended: Change, offer: Offer): Promise<void> {
  const { host } = binding;
  const forge = await requireForge(binding);
  const request = await forge.readRequest(offer.number);
  const toDraft = ended.state === "cancelled" && request.state === "open" && !request.draft;
  // The gate may be about to tell the forge of its landing.
  const state = ended.state === "landed" && request.state === "open" ? "merged" : request.state;
  updateChange(host, ended.id, { offer: { ...offer, state, isDrafted: toDraft || offer.isDrafted } });
  await describeAgain(binding, forge, ended, request, toDraft || undefined);
  // The gate does both after its own landings.
  if (!offer.mergedAs || ended.submissionId !== null) return;
  await follow(binding, ended.target, await fetchTip(binding, ended.target));
  await deleteRequestBranch(binding, ended, offer);
}
