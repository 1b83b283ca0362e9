// What a rig's forge would say to a landing, asked before any check runs.
import type { BranchRules } from "../forges/forge.ts";
import { requireForge } from "../forges/open.ts";
import type { Site } from "../forges/site.ts";
import { oneLine } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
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
  const setting = site.landing === "push" ? rules[0]?.toReadAsMerged : undefined;
  const message = [
    `${site.kind} at ${site.url}, as ${account}, landing by ${site.landing}`,
    ...against,
    ...unknown,
    ...(setting ? [`A request that lands may read as closed, not merged. Turn on ${setting}.`] : []),
  ].join("\n");
  if (against.length > 0) return { ok: false, message, hint: wayOut(site, account, rules, host.paths.settings) };
  const hint = unknown.length > 0 ? `A rule that ${account} cannot read may still refuse a landing.` : null;
  return { ok: true, message, hint };
}
