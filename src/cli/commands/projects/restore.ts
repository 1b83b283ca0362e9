import { restoreProject } from "../../../operations/projects/life.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  const data = await restoreProject(cli, { project: cli.args[0] });
  return { data, text: `The project ${data.slug} is active, at generation ${data.canonical.generation}.` };
};
