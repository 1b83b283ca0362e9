import { existsSync } from "node:fs";
import { rigNamed } from "../../../rigs/locate.ts";
import { rigData } from "../../../rigs/view.ts";
import { allRigs } from "../../../store/repositories/rigs.ts";
import type { Command } from "../../command.ts";

export const rigRemove: Command<{ force?: boolean }> = {
  name: "rig remove",
  summary: "Forget a rig",
  description: "Deletes no checkout and no canonical, so the rig can be added again.",
  arguments: { "<name>": "the rig" },
  options: { "--force": "leave its workspaces as plain git worktrees, and give up `restore` for finished ones" },
  examples: ["slipway rig remove shop"],
  async run({ host, args: [name = ""], options }) {
    const { removeRig } = await import("../../../rigs/registration/remove.ts");
    const { removePlaces } = await import("../../../checks/places/places.ts");
    const rig = rigNamed(host, name);
    const left = await removeRig(host, rig, options.force === true);
    await removePlaces(host, rig);
    const stays = [rig.path, ...(rig.hosted ? [rig.url] : []), ...left].filter((path) => existsSync(path));
    return {
      data: { rigs: allRigs(host).map(rigData), removed: rigData(rig), left },
      text: [`Removed the rig ${rig.name}.${stays.length > 0 ? " Not deleted:" : ""}`, ...stays].join("\n  "),
    };
  },
};
