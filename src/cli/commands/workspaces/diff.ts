import { type DiffInput, exactDiff } from "../../../operations/workspaces/diff.ts";
import type { Run } from "../../command.ts";

export const run: Run<DiffInput> = async (cli) => {
  const { data, bytes, target } = await exactDiff(cli, { ...cli.options, item: cli.args[0] });
  return { data, text: bytes, hint: data.paths.length > 0 ? undefined : `There is no work here that ${target} lacks.` };
};
