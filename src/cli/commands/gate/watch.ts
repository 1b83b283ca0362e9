import { oneLine } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";
import { endingSignal } from "../../ending.ts";

export const watch: Command = {
  name: "watch",
  summary: "Queue the requests that get the forge's label, until it is ended",
  description:
    "It polls every rig whose [[forge]] has a `label`, or only the one named by --rig. A label authorises only the head that it was put on. Ending this command withdraws nothing.",
  examples: ["slipway watch", "slipway watch --rig shop"],
  async run({ host, rig, terminal, options }) {
    const { requireLabel, watchLabels } = await import("../../../gate/requests/watch.ts");
    await requireLabel(host);
    const rigId = options.rig === undefined ? undefined : (await rig()).id;
    const signal = endingSignal();
    await watchLabels(host, signal, { rigId, onNews: (news) => terminal.note(oneLine(news)) });
    return { data: { stopped: true } };
  },
};
