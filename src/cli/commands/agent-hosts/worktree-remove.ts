import type { Command } from "../../command.ts";

export const worktreeRemove: Command = {
  name: "hook worktree-remove",
  summary: "Finish a workspace for Claude Code",
  description: "Reads JSON with `worktree_path` on stdin. A workspace with work that has not landed stays.",
  examples: ["slipway hook worktree-remove < input.json"],
  async run({ host, terminal }) {
    const { REMOVE_INPUT, readHookInput } = await import("./hook-input.ts");
    const { finishAt } = await import("../../../workspaces/finish/hooks.ts");
    const { worktree_path: path } = await readHookInput(terminal.streams.stdin(), REMOVE_INPUT);
    const removed = (await finishAt(host, path)) !== undefined;
    return { data: { path, removed }, hint: removed ? `Finished ${path}.` : `${path} is already gone.` };
  },
};
