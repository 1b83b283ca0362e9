import { pause } from "../../../operations/gate/control.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  const data = await pause(cli);
  return { data, text: `${data.rig} is paused.`, hint: "`slipway resume` starts it again." };
};
