// What each run of a trial does to the tracked files.
import { type BigIntStats, constants, mkdirSync, readdirSync, readlinkSync, symlinkSync } from "node:fs";
import { copyFile } from "node:fs/promises";
import { join } from "node:path";
import { untrustedGit } from "../../git/checkout/untrusted-checkout.ts";
import { asText, type FileChange, filesOf, Snapshots } from "../../git/objects/snapshots.ts";
import { parentOf } from "../../git/objects/tree-index.ts";
import { errorCode } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { inCommon, type RunStep, type Stage } from "../executors/executor.ts";
import { markTime } from "../places/scrub.ts";
import { byFolder, pathIn, type Scan, scanOverlay, scanPlace } from "./scan.ts";

/** Files of more bytes than this in all are named, and have no diff. */
export const DIFF_BYTES = 16 * 1024 * 1024;

export interface Changes {
  /** The tracked files before the run. */
  readonly from: string;
  readonly files: readonly FileChange[];
}

/** No program can set an inode's change time, but a second write within the clock's tick keeps it. */
const isAsItWas = (now: BigIntStats | undefined, then: BigIntStats | undefined, seenAt: bigint): boolean =>
  now && then ? now.ino === then.ino && now.ctimeNs === then.ctimeNs && then.ctimeNs < seenAt : now === then;

async function copyInto(folder: string, root: string, path: string, stats: BigIntStats): Promise<void> {
  const [from, to] = [pathIn(root, path), pathIn(folder, path)];
  mkdirSync(pathIn(folder, parentOf(path)), { recursive: true });
  if (stats.isSymbolicLink()) return symlinkSync(readlinkSync(from, "buffer"), to);
  await copyFile(from, to, constants.COPYFILE_FICLONE).catch((error: unknown) => {
    // Later steps cannot read it either, so it counts as deleted.
    if (errorCode(error) !== "EACCES") throw error;
  });
}

/** Call it before the first step. No step may be running during any later call. */
export async function watchFiles({ host, git, gitDir }: Binding, stage: Stage, run: RunStep) {
  const root = stage.overlay?.upper ?? stage.folder;
  const own = untrustedGit(host.env, git, gitDir, { gitDir });
  const snapshots = new Snapshots(own, gitDir, join(stage.scratch, "snapshots"));
  let listing: Promise<{ files: string[]; folders: ReturnType<typeof byFolder> }> | undefined;
  const read = () => filesOf(git, stage.head).then((files) => ({ files, folders: byFolder(files) }));
  const list = () => (listing ??= inCommon(stage, "tracked files", read));

  async function scan(): Promise<{ found: Scan; at: bigint }> {
    let found: Scan = new Map();
    if (!stage.overlay) found = scanPlace(root, (await list()).folders);
    else if (readdirSync(root).length > 0) found = await scanOverlay(root, (await list()).folders, run);
    return { found, at: markTime(join(stage.scratch, "scanned")) };
  }

  let [tree, last] = [stage.head, await scan()];

  /** What has changed since the last look. */
  async function look(): Promise<Changes> {
    const [from, earlier] = [tree, last];
    last = await scan();
    const touched = [...last.found].filter(
      ([path, stats]) => !earlier.found.has(path) || !isAsItWas(stats, earlier.found.get(path), earlier.at),
    );
    if (touched.length === 0) return { from, files: [] };
    const paths = touched.map(([path]) => path);
    tree = await snapshots.take(from, paths, async (folder) => {
      for (const [path, stats] of touched) if (stats) await copyInto(folder, root, path, stats);
    });
    return { from, files: await snapshots.changes(from, tree) };
  }

  return {
    look,
    /** The commit's files and folders. */
    async paths(): Promise<string[]> {
      const { files, folders } = await list();
      return [...files, ...folders.keys()].map(asText);
    },
    async undo({ from, files }: Changes): Promise<void> {
      const paths = files.filter(({ before }) => !before.startsWith("000000")).map(({ path }) => path);
      if (paths.length === 0) return;
      await snapshots.writeOut(from, paths, root);
      await look();
    },
    /** Gives the diff of the last look's changes, in any form. `undefined` when it would be too large. */
    async differ({ from, files }: Changes) {
      if (files.reduce((sum, { path }) => sum + Number(last.found.get(path)?.size ?? 0), 0) > DIFF_BYTES) return;
      const to = await snapshots.withOnly(from, files);
      return (...flags: ("--binary" | "--text")[]) => snapshots.diff(from, to, ...flags);
    },
  };
}

export type Watch = Awaited<ReturnType<typeof watchFiles>>;
