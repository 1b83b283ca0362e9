import { type StartInput, start } from "../../../operations/workspaces/start.ts";
import type { Run } from "../../command.ts";
import { relayOutput } from "../../relay.ts";

export const run: Run<StartInput> = async (cli) => {
  const input = { ...cli.options, item: cli.args[0] };
  const data = await relayOutput(cli.terminal, (relay) =>
    start(cli, input, { onProgress: ({ output }) => relay(output) }),
  );
  const { path, branch, port, issue, created } = data;
  return {
    data,
    text: path,
    hint: `${created ? "Started" : "Already started"} on ${branch}, with port ${port}. Commit there, then run \`slipway ${issue ? "propose" : "land"}\`.`,
  };
};
