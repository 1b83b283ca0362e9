// What a rig's forge would say to a landing, asked before any check runs.

import { policyOf } from "../checks/policy/policy-of.ts";
import { fittingStyle, misfitsOf } from "../forges/fit.ts";
import type { BranchRules, Style } from "../forges/forge.ts";
import { requireForge, tokenFor } from "../forges/open.ts";
import { type Site, siteOf } from "../forges/site.ts";
import { explain, type SlipwayError } from "../host/errors.ts";
import { oneLine } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { knownTip } from "../rigs/canonical.ts";
import { signsLandings } from "../settings/settings.ts";
import { workspacesOf } from "../store/repositories/workspaces.ts";
import type { Result } from "./finding.ts";

function wayOut(site: Site, account: string, rules: readonly BranchRules[], settings: string): string {
  const entry = `in the [[forge]] entry for ${site.url} in ${settings}`;
  if (site.landing === "merge") {
    const canPush = rules.every(({ againstPush }) => againstPush.length === 0);
    return `Change those rules so that ${account} may merge${canPush ? `, or set landing = "push" ${entry}` : ""}.`;
  }
  const canMerge = rules.every(({ againstMerge }) => againstMerge.length === 0);
  return `Change those rules so that ${account} may push${canMerge ? `, or set landing = "merge" ${entry}` : ""}.`;
}

async function misfitsOn(
  binding: Binding,
  { landing }: Site,
  branch: string,
  rules: BranchRules,
): Promise<SlipwayError[]> {
  const tip = await knownTip(binding, branch);
  const state = tip ? await policyOf(binding, tip) : undefined;
  const style = state?.kind === "valid" ? state.policy.style : undefined;
  return misfitsOf(rules, { landing, style, signs: await signsLandings(binding.host) });
}

/** For `init`: the style for a starter policy. It warns of what does not fit, and asks no forge without a token. */
export async function styleForForge(binding: Binding): Promise<Style | undefined> {
  const { host, git, rig } = binding;
  try {
    const site = await siteOf(binding);
    if (!site || !(await tokenFor(host, git, site))) return undefined;
    const rules = await (await requireForge(binding)).branchRules(rig.branch);
    for (const { message, hint } of await misfitsOn(binding, site, rig.branch, rules)) host.warn(`${message} ${hint}`);
    return fittingStyle(rules, site.landing);
  } catch (error) {
    host.warn(`The forge's rules were not read, so run \`slipway doctor\` later. ${explain(error).message}`);
    return undefined;
  }
}

/** Looks at the rig's branch, and at the targets of its workspaces. */
export async function examineForge(binding: Binding, site: Site): Promise<Result> {
  const { host, rig } = binding;
  const forge = await requireForge(binding);
  const account = oneLine(await forge.account());
  const branches = new Set([rig.branch, ...workspacesOf(host, rig.id).map(({ target }) => target)]);
  const rules = await Promise.all(
    [...branches].map(async (branch) => ({ branch, ...(await forge.branchRules(branch)) })),
  );
  const lines = (kind: "againstPush" | "againstMerge" | "unknown"): string[] =>
    rules.flatMap((found) => found[kind].map((rule) => `${found.branch}: ${oneLine(rule)}`));
  const against = lines(site.landing === "push" ? "againstPush" : "againstMerge");
  const unknown = lines("unknown");
  const misfits = (await Promise.all(rules.map((found) => misfitsOn(binding, site, found.branch, found)))).flat();
  const setting = site.landing === "push" ? rules[0]?.toReadAsMerged : undefined;
  const message = [
    `${site.kind} at ${site.url}, as ${account}, landing by ${site.landing}`,
    ...against,
    ...new Set(misfits.map((misfit) => misfit.message)),
    ...unknown,
    ...(setting ? [`A request that lands may read as closed, not merged. Turn on ${setting}.`] : []),
  ].join("\n");
  const ways = new Set(misfits.map(({ hint }) => hint));
  if (against.length > 0) ways.add(wayOut(site, account, rules, host.paths.settings));
  if (ways.size > 0) return { ok: false, message, hint: [...ways].join("\n") };
  const hint =
    unknown.length > 0
      ? `A rule that ${account} cannot read, or that depends on the change, may still refuse a landing.`
      : null;
  return { ok: true, message, hint };
}
