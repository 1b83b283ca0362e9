import { listProjects } from "../../../operations/projects/read.ts";
import type { Run } from "../../command.ts";
import { formatTable } from "../../table.ts";

export const run: Run = async (cli) => {
  const data = await listProjects(cli, {});
  const { projects } = data;
  if (projects.length === 0) return { data, hint: "There is no project. Run `slipway project create <name>`." };
  const rows = projects.map(({ slug, status, rig, canonical, name }) => [
    slug,
    status === "active" && rig === null ? "not provisioned" : status,
    String(canonical.generation),
    name,
  ]);
  return { data, text: await formatTable(cli.terminal, ["SLUG", "STATUS", "GENERATION", "NAME"], rows) };
};
