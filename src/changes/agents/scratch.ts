import { join } from "node:path";
import { listFolder, makeFolder, realPath, uniqueName } from "../../host/files/files.ts";
import { deleteFolders } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import { hasEnded } from "../../host/processes/own-processes.ts";

/** The real path for one run's private files. Those of a killed process are deleted first: they hold a login. */
export async function newScratch(host: Host): Promise<string> {
  const folder = realPath(makeFolder(join(host.paths.scratch, "agents")));
  const orphans = listFolder(folder).filter((name) => hasEnded(Number.parseInt(name, 10)));
  await deleteFolders(
    host,
    orphans.map((name) => join(folder, name)),
  );
  return join(folder, `${process.pid}-${uniqueName()}`);
}
