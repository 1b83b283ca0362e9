// A rig's spares are folders in its pool. A rename takes one out and puts one in, so `start` needs no lock.
// `ready-*` can be claimed, `draft-*` belongs to the holder of the pool's lock, `claimed-*` to one `start`.

import { renameSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { checkoutRules, type LooseCheckout } from "../../git/checkout/loose-checkout.ts";
import { changedPaths } from "../../git/history/history.ts";
import { ignore, logIgnored } from "../../host/debug.ts";
import {
  listFolder,
  makeFolder,
  readText,
  readTypedText,
  uniqueName,
  unlessMissing,
  writeAtomically,
} from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import type { Binding } from "../../rigs/binding.ts";
import { requestChores } from "../../runner-client/summon.ts";
import { loadSettings } from "../../settings/settings.ts";
import { runnerRecord } from "../../store/processes/runner.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import type { CachePolicy, CacheSource } from "../start/caches.ts";

export interface Spare {
  readonly folder: string;
  readonly commit: string;
  readonly rules: string;
  readonly policy: CachePolicy;
  /** The caches there were when it was checked out. */
  readonly sources: readonly CacheSource[];
  /** False with submodules: those must be cloned first, into empty folders. */
  readonly hasCaches: boolean;
}

const MANIFEST = "spare.json";
const USED = "used";

/** A later rig can get a removed one's id. */
export const poolOf = (host: Host, { id, createdAt }: Rig): string => join(host.paths.spares, `${id}-${createdAt}`);

export const poolLock = ({ id }: Rig): string => `spares-${id}`;

export const checkoutIn = ({ gitDir }: Binding, folder: string): LooseCheckout => ({
  commonDir: gitDir,
  files: join(folder, "files"),
  index: join(folder, "index"),
});

export const rulesOf = ({ host, git, config, gitDir }: Binding): string => checkoutRules(host, git, config, gitDir);

export const foldersIn = (pool: string, kind: "ready" | "draft" | "claimed"): string[] =>
  listFolder(pool)
    .filter((name) => name.startsWith(`${kind}-`))
    .map((name) => join(pool, name));

function readSpare(folder: string): Spare[] {
  try {
    return [{ ...(JSON.parse(readText(join(folder, MANIFEST)) ?? "") as Spare), folder }];
  } catch (error) {
    // It was claimed a moment ago, or is damaged.
    logIgnored("a spare is claimed or damaged", error);
    return [];
  }
}

export const readySpares = (pool: string): Spare[] => foldersIn(pool, "ready").flatMap(readSpare);

/** Gives `undefined` when someone else was first. */
export const take = (spare: Spare, folder: string): Spare | undefined =>
  unlessMissing(() => {
    renameSync(spare.folder, folder);
    return { ...spare, folder };
  });

/** The name is new each time, so whoever takes a spare has read the manifest that it has now. */
export function publish(pool: string, { folder, ...manifest }: Spare): void {
  writeAtomically(join(folder, MANIFEST), JSON.stringify(manifest));
  renameSync(folder, join(pool, `ready-${uniqueName()}`));
}

/**
 * Whether switching a spare to `commit` gives what a new checkout would. Its caches must be today's: beside a
 * newer cache its files would look older than what was built from others, and a build would skip them.
 */
export async function fits(binding: Binding, spare: Spare, commit: string, sources: CacheSource[]): Promise<boolean> {
  if (spare.rules !== rulesOf(binding) || JSON.stringify(spare.sources) !== JSON.stringify(sources)) return false;
  if (spare.commit === commit) return true;
  const cached = sources.flatMap(({ paths }) => paths);
  const reachesFurther = (path: string): boolean =>
    /(^|\/)\.(gitattributes|gitignore|gitmodules|lfsconfig)$/i.test(path) ||
    cached.some((other) => isInside(path, other) || isInside(other, path));
  // After a forced push, `git gc` may have taken the spare's commit.
  const changed = await changedPaths(binding.git, spare.commit, commit).catch(ignore("a spare cannot be compared"));
  return changed !== undefined && !changed.some(reachesFurther);
}

export const markUsed = (pool: string): void => writeFileSync(join(makeFolder(pool), USED), ".");

export const usedAt = (pool: string): number | undefined => unlessMissing(() => statSync(join(pool, USED)).mtimeMs);

/** Leaves the refill to the runner, unless `slipway stop` has ended it or there is nothing for it to do. */
export async function askForSpares({ host, rig }: Binding): Promise<void> {
  const pool = poolOf(host, rig);
  // Loading the settings' parser takes longer than claiming a spare does.
  const isSet = readTypedText(host.paths.settings)?.includes("spares");
  const isOff =
    isSet && !(await loadSettings(host).catch(ignore("broken settings are reported elsewhere")))?.workspaces.spares;
  if (isOff && usedAt(pool) === undefined) return;
  markUsed(pool);
  if (runnerRecord(host).stoppedAt === null) requestChores(host);
}
