import { isInside } from "../../../host/paths.ts";
import { oneLine, shellWord } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";

export const finish: Command<{ force?: boolean }> = {
  name: "finish",
  summary: "Remove a workspace and its branch",
  description: "Refuses uncommitted or unlanded work. Whatever it removes, `restore` can bring back for 7 days.",
  arguments: { "[item]": "by default, the workspace of the current directory" },
  options: { "--force": "remove it even with uncommitted or unlanded work" },
  examples: ["slipway finish fix-login", "slipway finish dead-end --force"],
  async run({ bind, here, cwd, args: [named], options }) {
    const [binding, { finishWorkspace }] = await Promise.all([bind(), import("../../../workspaces/finish/finish.ts")]);
    const { namedWorkspace } = await import("../../../workspaces/find.ts");
    const { commandFor } = await import("../../../workspaces/names.ts");
    const { finishData } = await import("../../../workspaces/view.ts");
    const location = await here();
    const workspace = namedWorkspace(binding, named, location);
    const { item, path } = workspace;
    const kept = await finishWorkspace(binding, workspace, { force: options.force, here: location });
    const { client, path: rigPath } = binding.rig;
    const leave = isInside(cwd, path) ? `This folder is gone: run \`cd ${shellWord(client ?? rigPath)}\`. ` : "";
    return {
      data: finishData(workspace, kept),
      text: `Finished "${oneLine(item)}".`,
      hint: `${leave}${commandFor("restore", item)} brings it back for 7 days.`,
    };
  },
};
