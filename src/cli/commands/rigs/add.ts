import { type AddRigInput, addRig } from "../../../operations/rigs/register.ts";
import type { Run } from "../../command.ts";
import { describeRig } from "./view.ts";

export const run: Run<Omit<AddRigInput, "source">> = async (cli) => {
  const data = await addRig(cli, { ...cli.options, source: cli.args[0] ?? "" });
  return { data, text: describeRig(data), hint: `Start work with \`slipway --rig ${data.name} start <item>\`.` };
};
