import { commitWorkspace } from "../../workspaces/edit/commit.ts";
import type { Context } from "../context.ts";

export const commit = async (context: Context, { item, message }: { item: string; message: string }) =>
  commitWorkspace(await context.bind(), item, message);
