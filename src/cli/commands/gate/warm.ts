import { EXIT } from "../../../host/errors.ts";
import { oneLine, plural } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";

export const warm: Command = {
  name: "warm",
  summary: "Ready spare workspaces, places and caches now",
  description: "A cache that is missing is built by checking the target's tip. Exits 4 if the tip does not pass.",
  examples: ["slipway warm"],
  async run({ bind, terminal }) {
    const operation = await import("../../../gate/warming/request.ts");
    const { cardBody } = await import("./card.ts");
    const { withLine } = await import("./progress.ts");
    const binding = await bind();
    const data = await withLine(terminal, (say) =>
      operation.warm(binding, (step) => say(`warm: ${step ? `running ${oneLine(step)}` : "checking out"}`)),
    );
    const { name } = binding.rig;
    if (data.failure)
      return {
        data,
        text: [`${name} is not warm.`, ...cardBody(terminal, data.failure)].join("\n"),
        exit: EXIT.noVerdict,
      };
    return {
      data,
      text: `${name} is warm, with ${plural(data.spares, "spare workspace")}${data.built ? " and a new cache" : ""}.`,
    };
  },
};
