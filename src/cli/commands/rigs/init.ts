import { shellWord } from "../../../host/values/text.ts";
import { bind } from "../../../rigs/binding.ts";
import { rigData } from "../../../rigs/view.ts";
import type { Rig } from "../../../store/repositories/rigs.ts";
import type { Command } from "../../command.ts";
import { describeRig } from "./view.ts";

const whereItLands = ({ hosted, url, branch }: Rig): string =>
  hosted
    ? `Work lands on the hosted canonical, so nothing is pushed off this machine.\nYour clone has it as the remote slipway: \`git pull slipway ${shellWord(branch)}\` brings landed work in.`
    : `Work lands on ${url}: each landing is pushed to its branch ${branch}.`;

export const init: Command<{ remote?: string; name?: string; branch?: string }> = {
  name: "init",
  summary: "Set Slipway up for the clone that you are in",
  description:
    "Clones a rig into the Slipway home and commits a starter policy in the workspace `policy`. Your files stay as they are. Without --remote, Slipway hosts the canonical and nothing leaves this machine.",
  options: {
    "--remote <remote>": "land on this remote of your clone, such as origin",
    "--name <name>": "what to call the rig (default: the folder's name)",
    "--branch <branch>": "the branch to land on (default: the repository's default branch)",
  },
  examples: ["slipway init", "slipway init --remote origin"],
  async run({ host, cwd, options }) {
    const { initRig } = await import("../../../rigs/registration/init.ts");
    const { startPolicyWorkspace } = await import("../../../workspaces/start/policy-workspace.ts");
    const { rig, created } = await initRig(host, cwd, options);
    const policy = await startPolicyWorkspace(await bind(host, rig));
    const aboutPolicy = policy
      ? `A starter policy${policy.from ? ` (${policy.from})` : ""} is committed in the workspace ${policy.item}:\n  ${policy.path}/slipway.toml`
      : `${rig.branch} already has a slipway.toml.`;
    return {
      data: { ...rigData(rig), created, policy: policy ? { item: policy.item, path: policy.path } : null },
      text: [describeRig(rig, created), whereItLands(rig), aboutPolicy].join("\n\n"),
      hint: policy
        ? `Read it, try it with \`slipway check ${policy.item}\`, then run \`slipway land ${policy.item}\`.`
        : 'Start work with `cd "$(slipway start <item>)"`.',
    };
  },
};
