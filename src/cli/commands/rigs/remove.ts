import { existsSync } from "node:fs";
import { removeRig } from "../../../operations/rigs/remove.ts";
import type { Run } from "../../command.ts";

export const run: Run<{ force?: boolean }> = async (cli) => {
  const data = await removeRig(cli, { name: cli.args[0] ?? "", force: cli.options.force });
  const { removed: rig, left } = data;
  const stays = [rig.path, ...(rig.hosted ? [rig.url] : []), ...left].filter((path) => existsSync(path));
  return {
    data,
    text: [`Removed the rig ${rig.name}.${stays.length > 0 ? " Not deleted:" : ""}`, ...stays].join("\n  "),
  };
};
