import { existsSync } from "node:fs";
import { Git } from "../git/git.ts";
import { unpin } from "../git/refs/pins.ts";
import { explain } from "../host/errors.ts";
import { deleteFolders } from "../host/files/trash.ts";
import type { Host } from "../host/host.ts";
import { inQuotes } from "../host/values/text.ts";
import { deleteKept, type Kept, keptById, keptWithChores, updateKept } from "../store/repositories/kept.ts";
import { KEPT_FOR, keptFolder, pinsOf } from "./kept/kept.ts";
import { slim } from "./kept/slim.ts";
import { slimCaches } from "./kept/slim-caches.ts";
import { withKeptLock } from "./locks.ts";
import { tendSpares } from "./spares/tend.ts";

async function tend(host: Host, kept: Kept | undefined, signal: AbortSignal): Promise<void> {
  // The next command on that item completes a move that was cut off.
  if (!kept || kept.state === "moving") return;
  const git = existsSync(kept.commonDir) ? new Git(host.env, { gitDir: kept.commonDir }) : undefined;
  if (kept.state === "expired" || kept.keptAt < Date.now() - KEPT_FOR) {
    updateKept(host, kept, { state: "expired" });
    await deleteFolders(host, [kept.files, kept.metadata, keptFolder(host, kept.workspace)]);
    if (git) await unpin(git, pinsOf(kept));
    deleteKept(host, kept.id);
  } else if (kept.state === "whole" && kept.rigId !== null && git) {
    await slim(host, git, kept, signal);
    await slimCaches(host, kept, signal);
    if (!signal.aborted) updateKept(host, kept, { state: "slim" });
  }
}

/** Slims the workspaces that were removed lately, drops those past their time, and refills the spares. */
export async function workspaceChores(host: Host, signal: AbortSignal): Promise<void> {
  for (const { id, item } of keptWithChores(host, Date.now() - KEPT_FOR)) {
    if (signal.aborted) return;
    await withKeptLock(host, id, () => tend(host, keptById(host, id), signal)).catch((error: unknown) =>
      host.warn(`What is kept of ${inQuotes(item)} stays as it is for now: ${explain(error).message}`),
    );
  }
  await tendSpares(host, signal);
}
