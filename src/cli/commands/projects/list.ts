import type { Command } from "../../command.ts";

export const projectList: Command = {
  name: "project list",
  summary: "List the projects",
  examples: ["slipway project list"],
  async run({ host, terminal }) {
    const { listProjects } = await import("../../../store/apps/projects.ts");
    const { projectView } = await import("../../../projects/view.ts");
    const { formatTable } = await import("../../table.ts");
    const projects = listProjects(host).map((project) => projectView(host, project));
    const data = { projects };
    if (projects.length === 0)
      return { data, hint: "There is no project. Run `slipway project create <name> --slug S`." };
    const rows = projects.map(({ slug, status, rig, canonical, name }) => [
      slug,
      status === "active" && rig === null ? "not provisioned" : status,
      String(canonical.generation),
      name,
    ]);
    return { data, text: formatTable(terminal, ["SLUG", "STATUS", "GENERATION", "NAME"], rows) };
  },
};
