import { renameSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../host.ts";
import { runProgram } from "../processes/subprocess.ts";
import { listFolder, makeFolder, uniqueName, unlessMissing } from "./files.ts";

/** Removes a folder of the Slipway home with one rename. The runner deletes it later. Never give it a user's work. */
export function moveToTrash(host: Host, path: string): void {
  const destination = join(makeFolder(host.paths.trash), uniqueName());
  unlessMissing(() => renameSync(path, destination));
}

/** Deletes folders, even where a run took away its own permissions, as Go's module cache does. */
export async function deleteFolders(host: Host, paths: string[]): Promise<void> {
  const remove = async (): Promise<boolean> =>
    (await runProgram("rm", ["-rf", "--", ...paths], { env: host.env })).status === 0;
  if (paths.length === 0 || (await remove())) return;
  await runProgram("chmod", ["-R", "u+rwX", ...paths], { env: host.env });
  await remove();
}

export async function emptyTrash(host: Host): Promise<void> {
  const paths = listFolder(host.paths.trash).map((name) => join(host.paths.trash, name));
  while (paths.length > 0) await deleteFolders(host, paths.splice(0, 200));
}
