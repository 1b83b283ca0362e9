// A kept folder also loses the files whose very bytes are in the cache that it came from. The list is written first.
import { createHash } from "node:crypto";
import { chmodSync, lstatSync, readFileSync, renameSync, rmSync, type Stats, utimesSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import { listFolder, makeFolder, readText, realPath, unlessMissing, writeAtomically } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import { plural, someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip } from "../../rigs/canonical.ts";
import type { Kept } from "../../store/repositories/kept.ts";
import { commandFor } from "../names.ts";
import { cachePolicy, recordedSources, withCaches } from "../start/caches.ts";
import { keptFolder } from "./kept.ts";

interface Dropped extends Pick<Stats, "mode" | "mtimeMs" | "ctimeMs"> {
  readonly path: string;
  readonly hash: string;
}

/** Files are compared in memory, so a larger one stays where it is. */
const LARGEST = 256 * 1024 * 1024;

const listFile = (host: Host, kept: Kept): string => join(keptFolder(host, kept.workspace), "dropped-from-caches.json");

const entryAt = (file: string): Stats | undefined => unlessMissing(() => lstatSync(file));

const goneFrom = (host: Host, kept: Kept): Dropped[] =>
  (JSON.parse(readText(listFile(host, kept)) ?? "[]") as Dropped[]).filter(
    ({ path }) => !entryAt(join(kept.files, path)),
  );

const hashOf = (bytes: Buffer): string => createHash("sha256").update(bytes).digest("base64");

function bytesOf(file: string): Buffer | undefined {
  const entry = entryAt(file);
  return entry?.isFile() && entry.size <= LARGEST && entry.mode & 0o400
    ? unlessMissing(() => readFileSync(file))
    : undefined;
}

/** Follows no link, and enters no folder that is closed to changes. */
function* filesBelow(root: string, path: string): Generator<[string, Stats]> {
  const entry = entryAt(join(root, path));
  if (entry?.isFile()) yield [path, entry];
  if (!entry?.isDirectory() || (entry.mode & 0o700) !== 0o700) return;
  for (const name of listFolder(join(root, path))) yield* filesBelow(root, join(path, name));
}

export async function slimCaches(host: Host, kept: Kept, signal: AbortSignal): Promise<void> {
  const root = join(realPath(dirname(kept.files)), basename(kept.files));
  const isDirect = (path: string): boolean => realPath(dirname(join(root, path))) === dirname(join(root, path));
  const same: Dropped[] = [];
  for (const { folder, paths } of recordedSources(kept.metadata))
    for (const top of paths.filter(isDirect))
      for (const [path, { mode, mtimeMs, ctimeMs }] of filesBelow(root, top)) {
        const cached = bytesOf(join(folder, path));
        if (cached && bytesOf(join(root, path))?.equals(cached))
          same.push({ path, hash: hashOf(cached), mode: mode & 0o7777, mtimeMs, ctimeMs });
        await breathe();
        if (signal.aborted) return;
      }
  if (same.length === 0) return;
  // An earlier pass may have been cut off after deleting some, and those must stay on the list.
  writeAtomically(listFile(host, kept), JSON.stringify([...goneFrom(host, kept), ...same]));
  for (const { path, ctimeMs } of same) {
    if (entryAt(join(root, path))?.ctimeMs === ctimeMs && isDirect(path)) rmSync(join(root, path));
    await breathe();
    if (signal.aborted) return;
  }
}

function writeBack(root: string, { path, hash, mode, mtimeMs }: Dropped, folders: readonly string[]): boolean {
  const draft = join(root, ".slipway-refill");
  return folders.some((folder) => {
    const bytes = bytesOf(join(folder, path));
    if (!bytes || hashOf(bytes) !== hash) return false;
    rmSync(draft, { force: true });
    writeFileSync(draft, bytes);
    chmodSync(draft, mode);
    utimesSync(draft, mtimeMs / 1000, mtimeMs / 1000);
    makeFolder(dirname(join(root, path)));
    renameSync(draft, join(root, path));
    return true;
  });
}

/** Writes back what `slimCaches` deleted, from the old caches or today's. Safe to repeat. */
export async function refillCaches(binding: Binding, kept: Kept): Promise<void> {
  const { host } = binding;
  const gone = goneFrom(host, kept);
  if (gone.length === 0) return;
  const [before, sources] = [kept.workspace, recordedSources(kept.metadata)];
  const tip = (await knownTip(binding, before.target)) ?? before.base;
  const where = { target: before.target, base: kept.head ?? tip };
  const lost = await withCaches(binding, await cachePolicy(binding, tip), where, async (caches) => {
    const folders = [...new Set([...sources, ...caches].map(({ folder }) => folder))];
    return gone.filter((file) => !writeBack(kept.files, file, folders));
  });
  if (lost.length === 0) return;
  const holed = sources.flatMap(({ paths }) => paths).filter((top) => lost.some(({ path }) => isInside(path, top)));
  host.warn(
    `${someOf(holed)} came from a cache that is gone, and lacks ${plural(lost.length, "file")}. What you edited or added there is back.\n` +
      `Move that out, delete the rest, and run ${commandFor("start", before.item, "--setup")}.`,
  );
}
