import { resolve } from "node:path";
import { restoreWorkspace } from "../../workspaces/kept/restore.ts";
import type { Context } from "../context.ts";

export interface RestoreInput {
  readonly item: string;
  readonly id?: number | string;
  readonly path?: string;
}

export async function restore(context: Context, { item, id, path: folder }: RestoreInput) {
  const { path, branch, base, port } = await restoreWorkspace(await context.bind(), {
    item,
    id: id === undefined ? undefined : Number(id),
    path: folder === undefined ? undefined : resolve(context.cwd, folder),
  });
  return { item, path, branch, base, port };
}
