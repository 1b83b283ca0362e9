import { plural } from "../../../host/values/text.ts";
import { resume } from "../../../operations/gate/control.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  const data = await resume(cli);
  const { rig: name, released } = data;
  const text = `${name} is running${released > 0 ? `, with ${plural(released, "held submission")} queued again` : ""}.`;
  return { data, text };
};
