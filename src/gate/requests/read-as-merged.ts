// What it takes for a request to read as merged, when the gate lands its own commit.
import { contains } from "../../git/history/history.ts";
import type { Push } from "../../git/remote/push.ts";
import { errorCode, explain } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { askTip } from "../../rigs/canonical.ts";
import type { Intent } from "../../store/queue/landings.ts";
import { reportPass } from "../reports/pass.ts";
import { landsByFastForward } from "./fit.ts";
import { mayRewrite, moveBranch, type Proposal } from "./move-branch.ts";
import type { Proposals } from "./proposals.ts";

async function needsMove({ git }: Binding, found: Proposals, { request }: Proposal, commit: string): Promise<boolean> {
  const { rules, forge } = found;
  // A move may cost the request its approvals and checks, so the push must not depend on those.
  if (request.head === commit || request.fromFork || rules.againstPush.length > 0) return false;
  if (await contains(git, commit, request.head)) return landsByFastForward(found, request);
  return (rules.readsAsMerged === "ancestry" || landsByFastForward(found, request)) && mayRewrite(forge, request);
}

/**
 * Moves each request's branch to its own commit of the landing, where that helps. One that cannot be moved lands all
 * the same. Gives the request that the forge is to fast-forward the target to, if any.
 */
export async function moveToLanding(binding: Binding, found: Proposals, intent: Intent): Promise<number | undefined> {
  const { members, base, tree } = intent;
  let forwarded: number | undefined;
  for (const [index, { id, commit }] of members.entries()) {
    const proposal = found.proposals.get(id);
    if (!proposal) continue;
    const { request, submission } = proposal;
    let isThere = request.head === commit;
    if (await needsMove(binding, found, proposal, commit)) {
      const onto = members[index - 1]?.commit ?? base;
      const unmoved = await moveBranch(binding, found, proposal, { kind: "landing", commit, onto, tree });
      if (unmoved) binding.host.warn(`Request ${request.number} may not read as merged: ${unmoved}`);
      else await reportPass(binding, [submission]);
      isThere = !unmoved;
    }
    if (isThere && members.length === 1 && landsByFastForward(found, request)) forwarded = request.number;
  }
  return forwarded;
}

/** In place of the push, and with its answers. `undefined` when the forge would not, which leaves it to the push. */
export async function fastForward(
  binding: Binding,
  { forge }: Proposals,
  request: number,
  { target, base, commit }: Intent,
): Promise<Push | undefined> {
  try {
    // The call has no lease.
    if ((await askTip(binding, target)) !== base) return undefined;
    const result = await forge.fastForward?.(request, commit);
    if (result?.kind !== "merged") return undefined;
    if ((await askTip(binding, target)) === commit) return { kind: "pushed" };
    return { kind: "unknown", words: `the forge merged request ${request}, but ${target} does not show it` };
  } catch (error) {
    return errorCode(error) === "forge_denied" ? undefined : { kind: "unknown", words: explain(error).message };
  }
}
