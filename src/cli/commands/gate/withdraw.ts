import { EXIT } from "../../../host/errors.ts";
import type { Command } from "../../command.ts";

export const withdraw: Command<{ force?: boolean }> = {
  name: "withdraw",
  summary: "Take a submission out of the queue",
  description: "Its runs are cancelled. Its commits stay where they are.",
  arguments: { "<id>": "the submission's number" },
  options: { "--force": "even when the canonical has not said whether its push arrived" },
  examples: ["slipway withdraw 12"],
  async run({ host, rig, terminal, args: [id = ""], options: { force } }) {
    const control = await import("../../../gate/control.ts");
    const { findSubmission } = await import("../../../gate/submissions/view.ts");
    const { verdictAnswer } = await import("./card.ts");
    return {
      ...verdictAnswer(host, terminal, control.withdraw(host, findSubmission(host, await rig(), id), force)),
      exit: EXIT.done,
    };
  },
};
