import { fillSpares } from "../../../workspaces/spares/spares.ts";
import type { Run } from "../../command.ts";

export const run: Run = async ({ bind }) => {
  const spares = await fillSpares(await bind());
  return { data: { spares }, text: String(spares) };
};
