import { EXIT } from "../../../host/errors.ts";
import { protect } from "../../../operations/rigs/protect.ts";
import type { Run } from "../../command.ts";

export const run: Run<{ undo?: boolean; status?: boolean }> = async (cli) => {
  const data = await protect(cli, cli.options);
  const verdict = data.protected ? "protected" : `${data.changed ? "no longer" : "not"} protected`;
  return {
    data,
    text: `${data.rig}: ${data.branch} is ${verdict}${data.reason ? `: ${data.reason}` : "."}`,
    exit: cli.options.status && !data.protected ? EXIT.no : EXIT.done,
  };
};
