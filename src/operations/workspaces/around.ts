import { realPath } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";
import { hasDatabase } from "../../store/database/database.ts";
import { allWorkspaces } from "../../store/repositories/workspaces.ts";
import type { Context } from "../context.ts";

/** The workspace around the current directory. A shell waits for it, so git is not asked, and no home is made. */
export function workspaceAround({ host, cwd }: Context): { item: string; port: number } | null {
  const found = hasDatabase(host) && allWorkspaces(host).find(({ path }) => isInside(realPath(cwd), path));
  return found ? { item: found.item, port: found.port } : null;
}
