import { removeWorktree } from "../../../operations/workspaces/hooks.ts";
import type { Run } from "../../command.ts";
import { REMOVE_INPUT, readHookInput } from "./hook-input.ts";

export const run: Run = async (cli) => {
  const { worktree_path: path } = await readHookInput(cli.terminal.streams.stdin(), REMOVE_INPUT);
  const data = await removeWorktree(cli, { path });
  return { data, hint: data.removed ? `Finished ${path}.` : `${path} is already gone.` };
};
