import type { CommandTree, Run } from "../../command.ts";
import { suggest } from "../../completion/suggest.ts";

export const completing =
  (tree: CommandTree): Run =>
  async ({ host, cwd, args }) => {
    await suggest(host, cwd, tree, args);
    return undefined;
  };
