import { refusal } from "../../../host/errors.ts";
import { type StartInput, start } from "../../../operations/workspaces/start.ts";
import type { Run } from "../../command.ts";
import { itemAndCommand, runAttached } from "../../launch.ts";
import { relayOutput } from "../../relay.ts";

export const run: Run<StartInput> = async (cli) => {
  // Where no item stands before `--`, the word after it is the item, whatever it looks like.
  const { item, command } = itemAndCommand(cli, () => true);
  if (command[0] === "") throw refusal("usage", "The command's name is empty.", "Run `slipway start --help`.");
  const input = { ...cli.options, item };
  const data = await relayOutput(cli.terminal, (relay) =>
    start(cli, input, { onProgress: ({ output }) => relay(output) }),
  );
  const { path, branch, port, issue, created } = data;
  const started = `${created ? "Started" : "Already started"} on ${branch}, with port ${port}`;
  if (!command.length)
    return { data, text: path, hint: `${started}. Commit there, then run \`slipway ${issue ? "propose" : "land"}\`.` };
  if (!cli.options.json) cli.terminal.note(cli.terminal.paint("dim", `${started}, in ${path}.`));
  const executed = await runAttached(cli, { item: data.item, command });
  return { data: { ...data, ...executed }, exit: executed.exit };
};
