import { rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { listFolder, unlessMissing } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import { DAY } from "../../host/values/duration.ts";
import type { Binding } from "../../rigs/binding.ts";
import { loadSettings } from "../../settings/settings.ts";
import { acquireLock, lockFile } from "../../store/processes/locks.ts";
import { allRigs } from "../../store/repositories/rigs.ts";
import { KEEP_VERDICTS_MS } from "../verdicts/history.ts";
import {
  cachesIn,
  lockOf,
  passesIn,
  pendingIn,
  readRecord,
  recordIn,
  type Shelved,
  savedIn,
  targetFolder,
} from "./shelf.ts";

const KEEP_PENDING_MS = DAY;

interface Weighed extends Shelved {
  readonly bytes: number;
  readonly usedAt: number;
  /** No trial will ask for it again. */
  readonly isSpent: boolean;
}

const foldersIn = (parent: string): string[] => listFolder(parent).map((name) => join(parent, name));

function weighTarget(folder: string, isRigGone: boolean): Weighed[] {
  const saved = cachesIn(savedIn(folder));
  const pending = foldersIn(pendingIn(folder)).flatMap(cachesIn);
  const passes = new Set(cachesIn(passesIn(folder)));
  return [...saved, ...pending, ...passes].map((cache) => {
    const record = readRecord(cache);
    const usedAt = unlessMissing(() => statSync(recordIn(cache.folder)).mtimeMs) ?? 0;
    const isReplaced = saved.some(
      ({ key, maker, builtAt }) => key === cache.key && maker === cache.maker && builtAt > cache.builtAt,
    );
    const keepMs = passes.has(cache) ? KEEP_VERDICTS_MS : pending.includes(cache) ? KEEP_PENDING_MS : Infinity;
    const isAbandoned = Date.now() - usedAt > keepMs;
    return { ...cache, bytes: record?.bytes ?? 0, usedAt, isSpent: isRigGone || !record || isReplaced || isAbandoned };
  });
}

/** False while some process holds it. */
async function evict(host: Host, cache: Shelved): Promise<boolean> {
  const lock = await acquireLock(host, lockOf(cache), 0);
  if (!lock) return false;
  try {
    moveToTrash(host, cache.folder);
    rmSync(lockFile(host, lockOf(cache)), { force: true });
    return true;
  } finally {
    lock.release();
  }
}

/** A target's saved and pending caches that were built up to a time. */
export async function dropCaches(binding: Binding, target: string, upTo: number): Promise<void> {
  const own = targetFolder(binding, target);
  const caches = [savedIn(own), ...foldersIn(pendingIn(own))]
    .flatMap(cachesIn)
    .filter(({ builtAt }) => builtAt <= upTo);
  // Without its record a cache is never taken again, and one that is held now goes with the next chores.
  for (const { folder } of caches) rmSync(recordIn(folder), { force: true });
  for (const cache of caches) await evict(binding.host, cache);
}

/** Only the runner adds caches, and never across an `await`, so a folder that is empty here stays so. */
function dropEmptyFolders(host: Host): void {
  const rigs = foldersIn(host.paths.caches);
  const targets = rigs.flatMap(foldersIn);
  const trees = targets.map(pendingIn).flatMap(foldersIn);
  for (const folder of [...trees, ...targets.flatMap(foldersIn), ...targets, ...rigs]) {
    if (listFolder(folder).length === 0) rmSync(folder, { recursive: true, force: true });
  }
}

/** Drops the spent caches, then the least recently used until the rest fit in `caches.max_size`. */
export async function cacheChores(host: Host, signal: AbortSignal): Promise<void> {
  if (listFolder(host.paths.caches).length === 0) return;
  const limit = (await loadSettings(host)).caches.max_size;
  const rigs = new Set(allRigs(host).map(({ id }) => join(host.paths.caches, String(id))));
  const caches = foldersIn(host.paths.caches)
    .flatMap((rig) => foldersIn(rig).flatMap((target) => weighTarget(target, !rigs.has(rig))))
    .sort((a, b) => Number(b.isSpent) - Number(a.isSpent) || a.usedAt - b.usedAt);
  let total = caches.reduce((sum, { bytes }) => sum + bytes, 0);
  for (const cache of caches) {
    if (signal.aborted || (!cache.isSpent && total <= limit)) break;
    if (await evict(host, cache)) total -= cache.bytes;
  }
  dropEmptyFolders(host);
}
