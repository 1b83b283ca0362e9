import { archiveProject } from "../../../operations/projects/life.ts";
import type { Run } from "../../command.ts";

export const run: Run<{ force?: boolean }> = async (cli) => {
  const data = await archiveProject(cli, { ...cli.options, project: cli.args[0] });
  return {
    data,
    text: `Archived the project ${data.slug}.`,
    hint: `\`slipway project restore ${data.slug}\` undoes that until ${data.restorableUntil}. Then its repository and data are deleted.`,
  };
};
