import { listFolder } from "../host/files/files.ts";
import { moveToTrash } from "../host/files/trash.ts";
import type { Host } from "../host/host.ts";
import { DAY } from "../host/values/duration.ts";
import { changeById } from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import { changeFolder, changeFolders } from "./folder.ts";

const KEEP_OUTPUT_MS = 30 * DAY;

/** Drops the folders of changes that ended long ago, or whose rig is gone. */
export async function pruneChanges(host: Host): Promise<void> {
  const ids = listFolder(changeFolders(host)).map(Number).filter(Number.isInteger);
  if (ids.length === 0) return;
  // A new change's folder is made before its record shows, so this takes the write lock.
  database(host).transaction(() => {
    for (const id of ids) {
      const change = changeById(host, id);
      if (!change || Date.now() - (change.endedAt ?? Date.now()) > KEEP_OUTPUT_MS)
        moveToTrash(host, changeFolder(host, id));
    }
  });
}
