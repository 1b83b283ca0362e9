import { conductChange } from "../../../changes/conductor.ts";
import type { Run } from "../../command.ts";

export const run: Run = async ({ host, args: [id] }) => {
  await conductChange(host, Number(id));
  return undefined;
};
