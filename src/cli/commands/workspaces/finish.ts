import { isInside } from "../../../host/paths.ts";
import { oneLine, shellWord } from "../../../host/values/text.ts";
import { type FinishInput, finish } from "../../../operations/workspaces/finish.ts";
import { commandFor } from "../../../workspaces/names.ts";
import type { Run } from "../../command.ts";

export const run: Run<FinishInput> = async (cli) => {
  const data = await finish(cli, { ...cli.options, item: cli.args[0] });
  const { item, path } = data;
  const { client, path: rigPath } = await cli.rig();
  const leave = isInside(cli.cwd, path) ? `This folder is gone: run \`cd ${shellWord(client ?? rigPath)}\`. ` : "";
  return {
    data,
    text: `Finished "${oneLine(item)}".`,
    hint: `${leave}${commandFor("restore", item)} brings it back for 7 days.`,
  };
};
