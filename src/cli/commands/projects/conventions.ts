import { projectConventions } from "../../../operations/projects/read.ts";
import type { Run } from "../../command.ts";

export const run: Run = async () => {
  const data = await projectConventions();
  return { data, text: data.conventions.trimEnd() };
};
