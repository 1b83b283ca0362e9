import type { Run } from "../../command.ts";
import { completionScript } from "../../completion/scripts.ts";
import { shellNamed } from "../../completion/shells.ts";

export const run: Run = async ({ args }) => {
  const shell = shellNamed(args[0], "completion");
  const script = completionScript(shell);
  return { data: { shell, script }, text: script };
};
