import { runAgent } from "../../src/changes/agents/agent.ts";
import { believable } from "../../src/changes/usage/report.ts";
import { bind } from "../../src/rigs/binding.ts";
import { loadSettings } from "../../src/settings/settings.ts";
import { allRigs } from "../../src/store/repositories/rigs.ts";
import { workspaceByItem } from "../../src/store/repositories/workspaces.ts";

/** A rig with one workspace, in which `work` runs the agent that the world's settings name. */
export async function workbench(world, files = undefined) {
  const shop = await world.rig("shop", files);
  const { path } = await world.ok(shop.path, "start", "t1");

  async function bound() {
    const host = world.host();
    return [await bind(host, allRigs(host)[0]), await loadSettings(host)];
  }

  async function work({ onOutput, ...options } = {}) {
    const [binding, settings] = await bound();
    let output = "";
    const used = {};
    const result = await runAgent(binding, settings, {
      workspace: workspaceByItem(binding.host, binding.rig.id, "t1"),
      ...{ role: "implement", task: "t1", prompt: "Greet the visitor.", timeoutMs: 120_000 },
      onUsage(report) {
        for (const [part, value] of Object.entries(believable(report))) if (value) used[part] = value;
      },
      output(chunk) {
        output += chunk;
        onOutput?.(output);
      },
      ...options,
    });
    return { ...result, output, ...used };
  }

  return { shop, path, bound, work };
}
