import { plural } from "../../../host/values/text.ts";
import type { Command } from "../../command.ts";

export const warm: Command = {
  name: "warm",
  summary: "Ready spare workspaces, places and caches now",
  description: "A cache that is missing is built by checking the target's tip. Exits 4 if the tip does not pass.",
  examples: ["slipway warm"],
  async run({ bind, terminal }) {
    const operation = await import("../../../gate/request-warmth.ts");
    const { viewOf } = await import("../../../gate/submissions/view.ts");
    const { verdictAnswer } = await import("./card.ts");
    const { withProgress } = await import("./progress.ts");
    const binding = await bind();
    const { request, spares } = await withProgress(terminal, (options) => operation.warm(binding, options));
    const [ready, built] = [request.state === "passed", request.state === "passed" && request.trialId !== null];
    const data = { ready, spares, built, failure: viewOf(request).failure };
    if (!ready) return { ...verdictAnswer(terminal, request), data };
    return {
      data,
      text: `${binding.rig.name} is warm, with ${plural(spares, "spare workspace")}${built ? " and a new cache" : ""}.`,
    };
  },
};
