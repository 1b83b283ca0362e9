import { policyIdOf } from "../checks/policy/policy-of.ts";
import { POLICY_FILE } from "../checks/policy/types.ts";
import { siteOf } from "../forges/site.ts";
import { refusal } from "../host/errors.ts";
import { requireUnarchived } from "../rigs/archived.ts";
import type { Binding } from "../rigs/binding.ts";
import { fetchTip } from "../rigs/canonical.ts";
import { refreshGrants } from "../rigs/environment.ts";
import { loadSettings } from "../settings/settings.ts";
import { agentVariables, requireAgent } from "./agents/agent.ts";
import { chooseModel, modelVariables } from "./models/model.ts";

/** Refuses a change that could never land, before anything is spent. Gives the names of the variables it needs. */
export async function admitChange(binding: Binding, byRequest: boolean): Promise<string[]> {
  const { host, rig } = binding;
  requireUnarchived(host, rig.id);
  const settings = await loadSettings(host);
  requireAgent(host, settings, rig);
  chooseModel(host, settings);
  const tip = await fetchTip(binding, rig.branch);
  if (byRequest || (await siteOf(binding))) {
    const { admitToForge } = await import("./requests/admit.ts");
    await admitToForge(binding, tip, byRequest);
  }
  if ((await policyIdOf(binding, tip)) === undefined) {
    const message = `${rig.branch} has no ${POLICY_FILE}, so nothing could judge an agent's work.`;
    throw refusal("no_policy", message, "Land a policy first: `slipway init`, then `slipway land policy`.");
  }
  await refreshGrants(host, rig);
  return [...agentVariables(settings), ...modelVariables(settings)];
}
