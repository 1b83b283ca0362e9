// What helps someone who is about to write a goal.
import { agentLabel } from "../../changes/agents/agent.ts";
import { suggestionsFor } from "../../changes/suggestions/suggestions.ts";
import { siteAt } from "../../forges/site.ts";
import { ignore } from "../../host/debug.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { Context } from "../context.ts";
import { chosenProject, type ProjectInput } from "../projects/chosen.ts";

export const suggestGoals = async (context: Context, input: ProjectInput) =>
  suggestionsFor(context.host, await chosenProject(context, input));

/** Settings that cannot be read name no agent. Creating a change says what is wrong with them. */
export async function agentInUse({ host }: Context): Promise<{ agent: string | null }> {
  const settings = await loadSettings(host).catch(ignore("broken settings are reported elsewhere"));
  return { agent: settings?.agent ? agentLabel(settings.agent) : null };
}

/** Whether a change here can land by a request. From the settings alone. */
export async function hasForge({ host, rig }: Context): Promise<boolean> {
  return Boolean(await siteAt(host, (await rig()).url).catch(ignore("broken settings are reported elsewhere")));
}
