// What a target's rules mean for the way that a request lands.
import { policyOf } from "../../checks/policy/policy-of.ts";
import { misfitsOf } from "../../forges/fit.ts";
import type { BranchRules, Forge, Request } from "../../forges/forge.ts";
import { type Site, siteFor } from "../../forges/site.ts";
import type { Binding } from "../../rigs/binding.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { signsLandings } from "../../settings/settings.ts";

export interface Terms {
  readonly forge: Forge;
  readonly site: Site;
  readonly rules: BranchRules;
}

/** A pushed commit is up to date by itself, so then only the forge's own checks gain from an update. */
export const mustBeUpToDate = async ({ forge, site, rules }: Terms, request: Request): Promise<boolean> =>
  rules.needsUpToDate && (site.landing === "merge" || (await forge.readiness(request)).checks.length > 0);

export const landsByFastForward = ({ site, rules }: Terms, { fromFork }: Request): boolean =>
  site.landing === "push" && rules.readsAsMerged === "fast-forward" && rules.againstPush.length === 0 && !fromFork;

/** In a batch, the forge would see or land a tree that no check has run on. */
export const mustLandAlone = async (terms: Terms, request: Request): Promise<boolean> =>
  landsByFastForward(terms, request) || mustBeUpToDate(terms, request);

/** The style of the policy that will judge `head`. */
export async function styleFor(binding: Binding, target: string, head: string, adoptPolicy: boolean) {
  const old = await policyOf(binding, await latestTip(binding, target));
  const judge = adoptPolicy || old.kind === "none" ? await policyOf(binding, head) : old;
  return judge.kind === "valid" ? judge.policy.style : undefined;
}

/** Refuses, before any check runs, what the forge would refuse after them. */
export async function fitToRules(
  binding: Binding,
  forge: Forge,
  request: Request,
  { head, adoptPolicy = false, byMerge }: { head: string; adoptPolicy?: boolean; byMerge?: boolean },
): Promise<{ landsAlone?: boolean }> {
  const site = (await siteFor(binding, request.target, byMerge)) as Site;
  const rules = await forge.branchRules(request.target);
  const isChoosy = Object.keys(rules.refusedStyles[site.landing]).length > 0;
  const style = isChoosy ? await styleFor(binding, request.target, head, adoptPolicy) : undefined;
  const [misfit] = misfitsOf(rules, { landing: site.landing, style, signs: await signsLandings(binding.host) });
  if (misfit) throw misfit;
  return (await mustLandAlone({ forge, site, rules }, request)) ? { landsAlone: true } : {};
}
