import { approve } from "../../../operations/gate/control.ts";
import type { Run } from "../../command.ts";
import { card } from "./card.ts";

export const run: Run = async (cli) => {
  const data = await approve(cli, { id: cli.args[0] ?? "" });
  return { data, text: card(cli.terminal, data), hint: `Follow it with \`slipway wait ${data.id}\`.` };
};
