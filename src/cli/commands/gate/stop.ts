import { stop } from "../../../operations/machine/stop.ts";
import type { Run } from "../../command.ts";

export const run: Run = async (cli) => {
  const data = await stop(cli);
  const lines = [
    ...(data.server ? [`Stopped the server at ${data.server}, and its apps.`] : []),
    data.pid ? `Stopped the runner, process ${data.pid}.` : "No runner is running.",
  ];
  return { data, text: lines.join("\n") };
};
