import type { Command } from "../../command.ts";

export const diff: Command<{ stat?: boolean }> = {
  name: "diff",
  summary: "Show a workspace's work against its target",
  description: "Commits, uncommitted edits and new files all count. What the target gained meanwhile does not.",
  arguments: { "[item]": "by default, the workspace of the current directory" },
  options: { "--stat": "show how much each file changed, not the patch" },
  examples: ["slipway diff", "slipway diff fix-login --stat"],
  async run({ bind, here, args, options }) {
    const { findWorkspace } = await import("../../../workspaces/find.ts");
    const { diffWorkspace } = await import("../../../workspaces/edit/diff.ts");
    const binding = await bind();
    const workspace = findWorkspace(binding, args[0], await here());
    const { base, paths, patch } = await diffWorkspace(binding, workspace, options);
    return {
      data: { item: workspace.item, base, paths, patch: patch.toString() },
      text: patch,
      hint: paths.length > 0 ? undefined : `There is no work here that ${workspace.target} lacks.`,
    };
  },
};
