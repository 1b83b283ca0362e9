import { reapWorkspaces } from "../../workspaces/finish/gc.ts";
import type { Context } from "../context.ts";

export async function gc(context: Context, { dryRun = false }: { dryRun?: boolean }) {
  const { removed, kept } = await reapWorkspaces(await context.bind(), { dryRun });
  return { removed, kept, dryRun };
}
