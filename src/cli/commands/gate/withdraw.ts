import { withdraw } from "../../../operations/gate/control.ts";
import type { Run } from "../../command.ts";
import { card } from "./card.ts";

export const run: Run<{ force?: boolean }> = async (cli) => {
  const data = await withdraw(cli, { id: cli.args[0] ?? "", force: cli.options.force });
  return { data, text: card(cli.terminal, data) };
};
