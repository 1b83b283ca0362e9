// A scratch folder carries the id of its process, so the runner can tell what a killed one left.
import { join } from "node:path";
import type { Host } from "../host.ts";
import { hasEnded } from "../processes/own-processes.ts";
import { listFolder, makeFolder, uniqueName } from "./files.ts";
import { moveToTrash } from "./trash.ts";

/** A path for a folder that this process makes and removes. */
export const scratchPath = (scratch: string, purpose: string): string =>
  join(makeFolder(scratch), `${purpose}-${uniqueName()}.${process.pid}`);

export async function sweepScratch(host: Host): Promise<void> {
  for (const name of listFolder(host.paths.scratch)) {
    const owner = /\.(\d+)$/.exec(name)?.[1];
    if (owner && hasEnded(Number(owner))) moveToTrash(host, join(host.paths.scratch, name));
  }
}
