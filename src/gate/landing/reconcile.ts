import { contains } from "../../git/history/history.ts";
import { fault } from "../../host/errors.ts";
import { shellWord, shortSha } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { fetchTip } from "../../rigs/canonical.ts";
import * as landings from "../../store/queue/landings.ts";
import { treeDiffers } from "../requests/cards.ts";
import { settleMergeCall } from "../requests/settle-merge-call.ts";
import { completeLanding, follow } from "./complete.ts";

/** Asks the canonical for a target's tip, and settles the pushes and merge calls whose outcome was unknown. */
export async function reconcile(binding: Binding, branch: string): Promise<string> {
  const { host, rig } = binding;
  let tip = await fetchTip(binding, branch);
  for (const landing of landings.unsettledLandings(host, rig.id, branch)) {
    if (landing.request !== null) tip = (await settleMergeCall(binding, landing, landing.request))?.tip ?? tip;
    else if (await contains(binding.git, tip, landing.commit))
      await completeLanding(binding, landing, follow(binding, branch, tip));
    else if (tip === landing.base) landings.setLandingState(host, landing.id, "doubtful");
    else landings.dropLanding(host, landing.id);
  }
  return tip;
}

/** Throws while the target lacks our last landing, or that was not the tested tree, until the user accepts that with `resume`. */
export async function refuseRewind(binding: Binding, branch: string, tip: string): Promise<void> {
  const last = landings.lastLanding(binding.host, binding.rig.id, branch);
  if (!last || last.state === "forgiven") return;
  if (last.state === "differs") throw treeDiffers(last);
  const state = (await contains(binding.git, tip, last.commit)) ? "landed" : "rewound";
  if (state !== last.state) landings.setLandingState(binding.host, last.id, state);
  if (state === "landed") return;
  const { hosted, url, path } = binding.rig;
  // A hosted canonical refuses the user's push.
  const mend = hosted
    ? `Put it back with \`git -C ${shellWord(url)} fetch ${shellWord(path)} ${shellWord(`${last.commit}:refs/heads/${branch}`)}\``
    : `Push that commit back to ${branch}`;
  throw fault(
    "canonical_rewound",
    `The canonical's ${branch} was rewound: at ${shortSha(tip)} it no longer holds the last landing, ${last.commit}.`,
    `${mend}, or run \`slipway resume\` to go on without it.`,
  );
}
