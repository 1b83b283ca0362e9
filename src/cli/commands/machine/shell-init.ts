import type { Run } from "../../command.ts";
import { shellFunction } from "../../completion/shell-function.ts";
import { shellNamed } from "../../completion/shells.ts";

export const run: Run = async ({ args }) => {
  const shell = shellNamed(args[0], "shell-init");
  const script = shellFunction(shell);
  return { data: { shell, script }, text: script };
};
