import { type RestoreInput, restore } from "../../../operations/workspaces/restore.ts";
import type { Run } from "../../command.ts";

export const run: Run<Omit<RestoreInput, "item">> = async (cli) => {
  const data = await restore(cli, { ...cli.options, item: cli.args[0] ?? "" });
  return { data, text: data.path, hint: `Restored on ${data.branch}, with port ${data.port}.` };
};
