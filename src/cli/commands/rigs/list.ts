import { shortSha } from "../../../host/values/text.ts";
import { rigData } from "../../../rigs/view.ts";
import { allRigs } from "../../../store/repositories/rigs.ts";
import type { Command } from "../../command.ts";

export const rigList: Command = {
  name: "rig list",
  summary: "List the rigs",
  examples: ["slipway rig list"],
  async run({ host, terminal }) {
    const rigs = allRigs(host);
    const data = { rigs: rigs.map(rigData) };
    if (rigs.length === 0) return { data, hint: "No rig is registered. Run `slipway init` in your clone." };
    const { formatTable } = await import("../../table.ts");
    const rows = rigs.map(({ name, branch, head, hosted, identity, path }) => [
      name,
      branch,
      shortSha(head),
      hosted ? "hosted" : identity,
      path,
    ]);
    return { data, text: formatTable(terminal, ["RIG", "BRANCH", "HEAD", "CANONICAL", "PATH"], rows) };
  },
};
