import { wait } from "../../../operations/gate/wait.ts";
import type { Run } from "../../command.ts";
import { verdictAnswer } from "./card.ts";
import { withProgress } from "./progress.ts";

export const run: Run = async (cli) => {
  const {
    terminal,
    args: [id = ""],
  } = cli;
  return verdictAnswer(terminal, await withProgress(terminal, (watch) => wait(cli, { id }, watch)));
};
