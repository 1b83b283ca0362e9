import { type RevertInput, revert } from "../../../operations/gate/revert.ts";
import type { Run } from "../../command.ts";
import { queuedAnswer, verdictAnswer } from "./card.ts";
import { withProgress } from "./progress.ts";

export const run: Run<RevertInput> = async (cli) => {
  const {
    terminal,
    args: [id = ""],
    options: { priority, wait },
  } = cli;
  const data = await withProgress(terminal, (watch) => revert(cli, { id, priority, wait }, watch));
  return (wait ? verdictAnswer : queuedAnswer)(terminal, data);
};
