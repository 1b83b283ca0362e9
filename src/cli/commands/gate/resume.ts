import { plural } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";

export const resume: Command = {
  name: "resume",
  summary: "End a pause, and clear every hold",
  description: "Held submissions are tried again. A rewound target is accepted as it is now.",
  examples: ["slipway resume"],
  async run({ host, rig }) {
    const control = await import("../../../gate/control.ts");
    const { name } = await rig();
    const released = control.resume(host, await rig());
    const text = `${name} is running${released > 0 ? `, with ${plural(released, "held submission")} queued again` : ""}.`;
    return { data: { rig: name, paused: false, released }, text };
  },
};
