// What an agent host's worktree hooks ask for. They name folders, not items.
import { openClone } from "../../rigs/clone.ts";
import { locate, rigAt } from "../../rigs/locate.ts";
import { finishAt } from "../../workspaces/finish/hooks.ts";
import { type Context, contextAt } from "../context.ts";
import { start } from "./start.ts";

export async function createWorktree({ host, rigName }: Context, { name, cwd }: { name: string; cwd: string }) {
  const rig = rigName ?? rigAt(cwd, await locate(host, (await openClone(host, cwd)).root)).name;
  const { path, branch, created } = await start(contextAt(host, cwd, rig), {
    item: name,
    agent: "claude",
    ownOnly: true,
  });
  return { item: name, path, branch, created };
}

export const removeWorktree = async ({ host }: Context, { path }: { path: string }) => ({
  path,
  removed: (await finishAt(host, path)) !== undefined,
});
