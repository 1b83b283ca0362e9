import { shortSha } from "../../../host/values/text.ts";
import { listRigs } from "../../../operations/rigs/list.ts";
import type { Run } from "../../command.ts";
import { formatTable } from "../../table.ts";

export const run: Run = async (cli) => {
  const data = await listRigs(cli);
  const { rigs } = data;
  if (rigs.length === 0) return { data, hint: "No rig is registered. Run `slipway init` in your clone." };
  const rows = rigs.map(({ name, branch, head, hosted, identity, path }) => [
    name,
    branch,
    shortSha(head),
    hosted ? "hosted" : identity,
    path,
  ]);
  return { data, text: await formatTable(cli.terminal, ["RIG", "BRANCH", "HEAD", "CANONICAL", "PATH"], rows) };
};
