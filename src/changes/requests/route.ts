// Whether a change lands by a request, and how the gate may land that.
import { ForgePaused } from "../../forges/errors.ts";
import type { BranchRules } from "../../forges/forge.ts";
import { requireForge } from "../../forges/open.ts";
import { type Site, siteOf } from "../../forges/site.ts";
import { ignore } from "../../host/debug.ts";
import type { Binding } from "../../rigs/binding.ts";
import { type Change, updateChange } from "../../store/apps/changes.ts";
import type { Submission } from "../../store/queue/submissions.ts";

/** What also bars a merge may be the token's weakness, while git pushes with other credentials. */
export const barsPush = ({ againstPush, againstMerge }: BranchRules): boolean =>
  againstPush.some((rule) => !againstMerge.includes(rule));

/** Where the rules cannot be read, the push decides. */
export async function landsByRequest(binding: Binding, change: Change): Promise<boolean> {
  const site = await siteOf(binding);
  if (!site) return false;
  if (change.byRequest || change.offer || site.landing === "merge") return true;
  return requireForge(binding)
    .then(async (forge) => barsPush(await forge.branchRules(change.target)))
    .catch(ignore("a push needs no token", false));
}

/** Where a forge has refused a plain push, and would hear this account, the change goes on by a request. */
export async function turnsToRequest(binding: Binding, change: Change, { failure }: Submission): Promise<boolean> {
  if (change.offer || (failure?.code !== "push_refused" && failure?.code !== "request_required")) return false;
  const isHeard = await requireForge(binding)
    .then((forge) => forge.account())
    .then(() => true)
    .catch(
      (error: unknown) =>
        error instanceof ForgePaused || ignore("the refused push is what the user must hear of", false)(error),
    );
  if (isHeard) updateChange(binding.host, change.id, { byRequest: true, submissionId: null });
  return isHeard;
}

/** `undefined` where this account may do neither. */
export function wayToLand(site: Site, rules: BranchRules, isPushRefused = false): Site["landing"] | undefined {
  if (site.landing === "push" && rules.againstPush.length === 0 && !isPushRefused) return "push";
  return rules.againstMerge.length === 0 ? "merge" : undefined;
}
