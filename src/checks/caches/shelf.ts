// Caches on disk: `<rig>/<target>/saved/<name>` and `<rig>/<target>/pending/<tree>/<name>`. A name says all that a
// search needs, and is never used twice. A cache arrives and leaves by one rename, and never changes in between.

import { utimesSync } from "node:fs";
import { join } from "node:path";
import { logIgnored } from "../../host/debug.ts";
import { listFolder, readText, uniqueName } from "../../host/files/files.ts";
import { digest } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { shareLock } from "../../store/processes/shared-lock.ts";
import type { Stamps } from "../places/stamps.ts";

export interface Label {
  /** Shared by the caches of the same paths on the same platform. */
  readonly family: string;
  readonly key: string;
  /** The executor, the variables and the tools that built it. */
  readonly maker: string;
}

export interface Shelved extends Label {
  readonly name: string;
  readonly folder: string;
  /** No file in it is newer, and no cache that was saved before it. */
  readonly builtAt: number;
}

export interface CacheRecord {
  readonly tree: string;
  /** What it holds, without globs. */
  readonly paths: readonly string[];
  /** False when a path had to be left out, so that it cannot stand in for the toolchain step. */
  readonly whole: boolean;
  /** The entries of `paths` at which the run left nothing. */
  readonly unmatched?: readonly string[];
  /** It was saved as the toolchain step left it, and so holds no check's output. */
  readonly isInstalled?: boolean;
  /** The checks then failed. It serves a tree that differs from its own in the policy alone. */
  readonly ofFailedPolicy?: boolean;
  readonly bytes: number;
  /** The times that the tree's files had when it was built. */
  readonly stamps: Stamps;
}

/** Safe from eviction until it is released, or its process ends. */
export interface Held extends Shelved, CacheRecord {
  release(): void;
}

export const shortDigest = (value: unknown): string => digest([value]).slice(0, 24);

export const targetFolder = ({ host, rig }: Binding, target: string): string =>
  join(host.paths.caches, String(rig.id), shortDigest(target));
export const savedIn = (targetFolder: string): string => join(targetFolder, "saved");
export const pendingIn = (targetFolder: string): string => join(targetFolder, "pending");
/** What is kept of the passes of a graph. In the record of one, `paths` are those that its check removed. */
export const passesIn = (targetFolder: string): string => join(targetFolder, "passes");
export const filesIn = (cacheFolder: string): string => join(cacheFolder, "files");
/** Its time is the cache's last use. */
export const recordIn = (cacheFolder: string): string => join(cacheFolder, "record.json");
export const lockOf = ({ name }: Shelved): string => `cache-${name}`;

export const nameFor = ({ family, key, maker }: Label, builtAt: number): string =>
  [family, key, maker, builtAt, uniqueName()].join("-");

export function shelved(parent: string, name: string): Shelved {
  const [family = "", key = "", maker = "", builtAt] = name.split("-");
  return { name, folder: join(parent, name), family, key, maker, builtAt: Number(builtAt) || 0 };
}

/** Newest first. */
export const cachesIn = (parent: string): Shelved[] =>
  listFolder(parent)
    .map((name) => shelved(parent, name))
    .sort((a, b) => b.builtAt - a.builtAt);

/** What a target may read: its own caches, then those of the rig's branch. */
export const readableCaches = (binding: Binding, target: string): Shelved[] =>
  [...new Set([target, binding.rig.branch])].flatMap((each) => cachesIn(savedIn(targetFolder(binding, each))));

/** The time for a new cache: after that of every other, even if the clock was set back. */
export function nextBuildTime(binding: Binding, target: string): number {
  const pending = pendingIn(targetFolder(binding, target));
  const others = [
    ...readableCaches(binding, target),
    ...listFolder(pending).flatMap((tree) => cachesIn(join(pending, tree))),
  ];
  return Math.max(Date.now(), ...others.map(({ builtAt }) => builtAt)) + 1;
}

/** `undefined` for a cache that is gone or damaged. */
export function readRecord({ folder }: Shelved): CacheRecord | undefined {
  try {
    return JSON.parse(readText(recordIn(folder)) ?? "") as CacheRecord;
  } catch (error) {
    logIgnored("a cache's record is unreadable", error);
    return undefined;
  }
}

export function holdCache({ host }: Binding, cache: Shelved): Held | undefined {
  const lock = shareLock(host, lockOf(cache));
  const record = lock && readRecord(cache);
  if (!record) return void lock?.release();
  utimesSync(recordIn(cache.folder), new Date(), new Date());
  return { ...cache, ...record, release: lock.release };
}
