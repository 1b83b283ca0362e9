import { renameSync } from "node:fs";
import { dirname, join } from "node:path";
import { listFolder, makeFolder, uniqueName } from "../../host/files/files.ts";
import { deleteFolders } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";

const PREFIX = ".draft-";

/**
 * Builds a repository aside and renames it into place, so that a crash leaves it whole or absent.
 * Call it under `whileRegistering`: any other draft is then a dead command's.
 */
export async function buildAside(host: Host, folder: string, build: (draft: string) => Promise<void>): Promise<void> {
  const parent = makeFolder(dirname(folder));
  const draft = join(parent, PREFIX + uniqueName());
  try {
    await build(draft);
    renameSync(draft, folder);
  } finally {
    const drafts = listFolder(parent).filter((name) => name.startsWith(PREFIX));
    await deleteFolders(
      host,
      drafts.map((name) => join(parent, name)),
    );
  }
}
