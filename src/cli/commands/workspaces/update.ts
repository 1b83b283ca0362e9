import { EXIT } from "../../../host/errors.ts";
import { oneLine, plural } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";

export const update: Command<{ unstack?: boolean }> = {
  name: "update",
  summary: "Merge the target into a workspace",
  description:
    "A stacked workspace first takes in its parent. Work on commits that were squashed, rewritten or purged is restacked. A conflict leaves its markers in the files and exits 3. No hook runs, and nothing is stashed.",
  arguments: { "[item]": "by default, the workspace of the current directory" },
  options: { "--unstack": "drop the commits of the item that it is stacked on" },
  examples: ["slipway update", "slipway update fix-login"],
  async run({ bind, here, args, options }) {
    const { findWorkspace } = await import("../../../workspaces/find.ts");
    const { updateFromTarget } = await import("../../../workspaces/edit/update.ts");
    const { updateData } = await import("../../../workspaces/view.ts");
    const binding = await bind();
    const workspace = findWorkspace(binding, args[0], await here());
    const { path, target } = workspace;
    const result = await updateFromTarget(binding, workspace, options);
    const data = updateData(workspace, result);
    if (result.outcome === "current") return { data, text: `Already up to date with ${target}.` };
    const verb = result.restacked ? "Restacked, and took in" : "Merged";
    if (result.outcome === "merged")
      return { data, text: `${verb} ${target}, which changed ${plural(result.incoming.length, "file")}.` };
    return {
      data,
      text: [`Merging ${target} left conflicts in:`, ...result.paths.map((file) => `  ${oneLine(file)}`)].join("\n"),
      hint: `Resolve them in ${path}, run \`git add\` and \`git commit\`, then \`slipway land\`. \`git merge --abort\` goes back.`,
      exit: EXIT.conflict,
    };
  },
};
