import { createWorktree } from "../../../operations/workspaces/hooks.ts";
import type { Run } from "../../command.ts";
import { CREATE_INPUT, readHookInput } from "./hook-input.ts";

export const run: Run = async (cli) => {
  const data = await createWorktree(cli, await readHookInput(cli.terminal.streams.stdin(), CREATE_INPUT));
  return { data, text: data.path };
};
