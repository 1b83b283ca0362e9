import { provisionProject } from "../../../operations/projects/life.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  const data = await provisionProject(cli, { project: cli.args[0] });
  return { data, text: `The project ${data.slug} is provisioned, at generation ${data.canonical.generation}.` };
};
