// What a forge would refuse of any change's request. An agent's commits cannot be signed afterwards.
import { misfitsOf } from "../../forges/fit.ts";
import { requireForge } from "../../forges/open.ts";
import { type Site, siteOf } from "../../forges/site.ts";
import { styleFor } from "../../gate/requests/fit.ts";
import { ignore } from "../../host/debug.ts";
import type { Binding } from "../../rigs/binding.ts";
import { signsLandings } from "../../settings/settings.ts";
import { barsPush, wayToLand } from "./route.ts";

export async function admitToForge(binding: Binding, tip: string, byRequest: boolean): Promise<void> {
  const { host, rig } = binding;
  const site = (await siteOf(binding)) as Site;
  const isAsked = byRequest || site.landing === "merge";
  if (isAsked) await (await requireForge(binding)).account();
  const rules = await requireForge(binding, "poll")
    .then((forge) => forge.branchRules(rig.branch))
    .catch(ignore("the landing reads the rules again"));
  const landing = rules && (isAsked || barsPush(rules)) && wayToLand(site, rules);
  if (!rules || !landing) return;
  const [style, signs] = [await styleFor(binding, rig.branch, tip, false), await signsLandings(host)];
  const [misfit] = misfitsOf(rules, { landing, style, signs, writesWork: true });
  if (misfit) throw misfit;
}
