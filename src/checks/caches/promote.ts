import { renameSync } from "node:fs";
import { join } from "node:path";
import { treesOfLine } from "../../git/history/history.ts";
import { listFolder, makeFolder, unlessMissing } from "../../host/files/files.ts";
import type { Binding } from "../../rigs/binding.ts";
import { cachesIn, pendingIn, readRecord, savedIn, targetFolder } from "./shelf.ts";

const LOOK_BACK = 1000;

/** Turns the pending caches of a tree that has landed into saved ones. Safe to repeat. */
export async function promoteCaches(binding: Binding, target: string, tree: string): Promise<void> {
  const own = targetFolder(binding, target);
  for (const cache of cachesIn(join(pendingIn(own), tree))) {
    // The trial that passed has saved its own.
    if (readRecord(cache)?.ofFailedPolicy) continue;
    const { folder, name } = cache;
    unlessMissing(() => renameSync(folder, join(makeFolder(savedIn(own)), name)));
  }
}

/** For a worker, which sees no landing: promotes the pending trees that the target's history up to `base` has had. */
export async function promoteLanded(binding: Binding, target: string, base: string): Promise<void> {
  const pending = new Set(listFolder(pendingIn(targetFolder(binding, target))));
  if (pending.size === 0) return;
  for (const tree of await treesOfLine(binding.git, base, LOOK_BACK)) {
    if (pending.has(tree)) await promoteCaches(binding, target, tree);
  }
}
