import { workspaceAround } from "../../../operations/workspaces/around.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  const workspace = workspaceAround(cli);
  return { data: { workspace }, text: workspace ? Buffer.from(`${workspace.port} ${workspace.item}.`) : undefined };
};
