import { existsSync } from "node:fs";
import type { Run } from "../../command.ts";

export const run: Run = async ({ bind }) => {
  const { rig } = await bind();
  const path = rig.client && existsSync(rig.client) ? rig.client : rig.path;
  return { data: { path }, text: path };
};
