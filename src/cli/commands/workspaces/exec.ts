import { plural, someOf } from "../../../host/values/text.ts";
import type { ExecInput } from "../../../operations/workspaces/exec.ts";
import type { Run } from "../../command.ts";
import { itemAndCommand, runAttached, runLabelled } from "../../launch.ts";

export const run: Run<Pick<ExecInput, "all" | "jobs">> = async (cli) => {
  const input = { ...cli.options, ...itemAndCommand(cli, (word) => word.startsWith("-")) };
  const data = await (input.all ? runLabelled : runAttached)(cli, input);
  const { exit, results } = data;
  if (results.length === 0) return { data, hint: "There are no workspaces. Make one with `slipway start <item>`." };
  const failed = results.filter((result) => result.exit !== 0).map(({ item }) => item);
  const summary = `It failed in ${failed.length} of ${plural(results.length, "workspace")}: ${someOf(failed)}.`;
  return { data, exit, hint: input.all && exit !== 0 ? summary : undefined };
};
