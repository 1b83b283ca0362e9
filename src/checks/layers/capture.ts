// Turns what a step has written into a layer.
import { chmodSync, lstatSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { foldersAbove, outermost } from "../caches/cache-paths.ts";
import type { RunStep, Stage } from "../executors/executor.ts";
import { INSIDE, PLACE } from "../executors/inside.ts";
import { homeFolderOf, temporaryFolderOf } from "../executors/step-environment.ts";
import { markTime } from "../places/scrub.ts";
import { areInSight } from "../rewrites/scan.ts";
import { byLinking, type Layer, onDisk, PARTS, putEntry, type Roots, rootsIn } from "./layer.ts";
import type { View } from "./view.ts";

/** Where the host finds what a step writes. */
export const writtenRoots = (stage: Stage): Roots => ({
  place: stage.overlay?.upper ?? stage.folder,
  home: homeFolderOf(stage),
  tmp: temporaryFolderOf(stage),
});

function entriesOf(roots: Roots, folder: string) {
  const path = onDisk(roots, folder);
  const { mode } = lstatSync(path);
  if ((mode & 0o500) !== 0o500) chmodSync(path, mode | 0o500);
  return readdirSync(path, { withFileTypes: true, encoding: "latin1" }).filter(
    ({ name }) => name !== ".git" || folder !== "place",
  );
}

/**
 * The top layers of a stage's overlays, where they are. A folder that was removed and made again hides what lay below it
 * by an extended attribute, which Node cannot read, so one of those files is looked for through the overlay.
 */
export async function captureOverlay(stage: Stage, before: View, run: RunStep): Promise<Layer> {
  const roots = writtenRoots(stage);
  const removed: string[] = [];
  const samples = new Map<string, string>();
  function visit(folder: string): void {
    const entries = entriesOf(roots, folder);
    const written = new Set(entries.map(({ name }) => name));
    const unwritten = before.names(folder).find((name) => !written.has(name));
    if (unwritten !== undefined && folder.includes("/")) samples.set(folder, `${folder}/${unwritten}`);
    for (const entry of entries) {
      if (entry.isCharacterDevice()) removed.push(`${folder}/${entry.name}`);
      else if (entry.isDirectory()) visit(`${folder}/${entry.name}`);
    }
  }
  for (const part of PARTS) visit(part);
  const inside: Record<string, string> = { place: PLACE, home: INSIDE.home, tmp: INSIDE.tmp };
  const paths = [...samples.values()].map((path) => path.replace(/^\w+/, (part) => inside[part] ?? ""));
  const inSight = paths.length > 0 ? await areInSight(run, paths) : [];
  return { roots, removed: outermost([...removed, ...[...samples.keys()].filter((_, index) => !inSight[index])]) };
}

const FOLDER = "folder";

/** No program can set an inode's change time. */
function inodesOf(roots: Roots): Map<string, string> {
  const inodes = new Map<string, string>();
  function visit(folder: string): void {
    for (const { name } of entriesOf(roots, folder)) {
      const path = `${folder}/${name}`;
      const stats = lstatSync(onDisk(roots, path), { bigint: true });
      inodes.set(path, stats.isDirectory() ? FOLDER : `${stats.ino} ${stats.ctimeNs}`);
      if (stats.isDirectory()) visit(path);
    }
  }
  for (const part of PARTS) visit(part);
  return inodes;
}

/** Without an overlay: call it before the step, and what it gives after. */
export async function watchCopy(stage: Stage): Promise<() => Promise<Layer>> {
  const written = writtenRoots(stage);
  const before = inodesOf(written);
  // A write within the same tick of the file system's clock would not show.
  const now = (): bigint => markTime(join(stage.scratch, "tick"));
  for (const seenAt = now(); now() === seenAt; ) await sleep(1);
  return async () => {
    const after = inodesOf(written);
    const changed = [...after].filter(([path, inode]) => before.get(path) !== inode).map(([path]) => path);
    const roots = rootsIn(join(stage.scratch, "layer"));
    for (const path of new Set(changed.flatMap((each) => [...foldersAbove(each).slice(1), each])))
      await putEntry(written, roots, path, byLinking);
    const isGone = ([path, inode]: [string, string]): boolean =>
      !after.has(path) || (inode === FOLDER) !== (after.get(path) === FOLDER);
    return { roots, removed: outermost([...before].filter(isGone).map(([path]) => path)) };
  };
}
