import { bind } from "../../../rigs/binding.ts";
import { locate, rigAt, rigNamed } from "../../../rigs/locate.ts";
import type { Command } from "../../command.ts";

export const worktreeCreate: Command = {
  name: "hook worktree-create",
  summary: "Start a workspace for Claude Code",
  description: "Reads JSON with `name` and `cwd` on stdin, and prints the workspace's path.",
  examples: ["slipway hook worktree-create < input.json"],
  async run({ host, terminal, options }) {
    const { CREATE_INPUT, readHookInput } = await import("./hook-input.ts");
    const { startItemOrIssue } = await import("../../../workspaces/start/start.ts");
    const { warnOfMissingHooks } = await import("../../../workspaces/start/populate.ts");
    const { openClone } = await import("../../../rigs/clone.ts");
    const { name, cwd } = await readHookInput(terminal.streams.stdin(), CREATE_INPUT);
    const rig =
      options.rig === undefined
        ? rigAt(cwd, await locate(host, (await openClone(host, cwd)).root))
        : rigNamed(host, options.rig);
    const binding = await bind(host, rig);
    const { workspace, created } = await startItemOrIssue(binding, { item: name, agent: "claude", ownOnly: true });
    warnOfMissingHooks(binding, workspace);
    return { data: { item: name, path: workspace.path, branch: workspace.branch, created }, text: workspace.path };
  },
};
