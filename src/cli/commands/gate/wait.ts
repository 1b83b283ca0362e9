import type { Command } from "../../command.ts";

export const wait: Command = {
  name: "wait",
  summary: "Wait for a submission's verdict",
  description: "Exits as `land` does.",
  arguments: { "<id>": "the submission's number" },
  examples: ["slipway wait 12"],
  async run({ host, rig, terminal, args: [id = ""] }) {
    const { waitAgain } = await import("../../../gate/submissions/wait.ts");
    const { findSubmission } = await import("../../../gate/submissions/view.ts");
    const { verdictAnswer } = await import("./card.ts");
    const { withProgress } = await import("./progress.ts");
    const submission = findSubmission(host, await rig(), id);
    return verdictAnswer(
      host,
      terminal,
      await withProgress(terminal, (options) => waitAgain(host, submission, options)),
    );
  },
};
