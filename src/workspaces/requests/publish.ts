import { mergeBase, resolveCommit } from "../../git/history/history.ts";
import { fetchCommit } from "../../git/remote/fetch.ts";
import { refusal } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { fetchTip } from "../../rigs/canonical.ts";
import { slugOf } from "../names.ts";
import { hasSameChanges } from "../own-work/landed.ts";
import { clientForge } from "./client-forge.ts";
import { checkWording, type Wording } from "./description.ts";
import { makeOffer, type Offered, withOfferLock } from "./offer.ts";
import { branchesAt } from "./push-branch.ts";

export type Publication = { readonly identity: string } & (
  | Offered
  | {
      readonly outcome: "nothing";
      readonly branch: null;
      readonly target: string;
      readonly head: string;
      readonly request: null;
    }
);

/** Offers what has landed on a hosted canonical to the client's forge, as one request. */
export async function publish(binding: Binding, options: Wording & { remote?: string }): Promise<Publication> {
  checkWording(options);
  const destination = await clientForge(binding, options.remote);
  const { git, remote, identity, forge } = destination;
  const landedOn = binding.rig.branch;
  return withOfferLock(binding, null, async () => {
    const [head, branches] = await Promise.all([fetchTip(binding, landedOn), branchesAt(destination)]);
    const target = branches.tips.has(landedOn) ? landedOn : (branches.head ?? landedOn);
    const tip = branches.tips.get(target);
    if (!tip) throw refusal("unknown_target", `${identity} has no branch "${target}".`, "Push that branch first.");
    if (!(await resolveCommit(git, tip))) await fetchCommit(git, remote, tip);
    if (!(await mergeBase(git, head, tip))) {
      const message = `What has landed shares no history with ${target} of ${identity}.`;
      throw refusal("unrelated_history", message, "Name the right repository with `--remote NAME`.");
    }
    if (await hasSameChanges(binding, head, tip))
      return { identity, outcome: "nothing", branch: null, target, head, request: null };
    // Each member of a team has a hosted canonical, and so a branch, of their own.
    const branch = `slipway-landed/${slugOf(await forge.account())}`;
    const hint = `Fetch ${branch} into your clone, check it out and run \`slipway land\`; or rename it on the forge. Then publish again.`;
    const push = { branch, head, target, tip, targets: [], workspaceId: null, hints: { moved: hint, taken: hint } };
    const title = (): string => "Work landed through Slipway";
    return { identity, ...(await makeOffer(binding, { ...destination, ...push, title }, options)) };
  });
}
