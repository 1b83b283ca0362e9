// Taking the caches out of a place whose candidate passed. They stay pending until that tree lands.
import { chmodSync, lstatSync, lutimesSync, mkdirSync, renameSync, writeFileSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { EXIT, explain } from "../../host/errors.ts";
import { makeFolder, uniqueName } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import { HOUR } from "../../host/values/duration.ts";
import { clip, oneLine, shellWord } from "../../host/values/text.ts";
import type { RunStep, Stage } from "../executors/executor.ts";
import { homeFolderOf, temporaryFolderOf } from "../executors/step-environment.ts";
import type { Stamps } from "../places/stamps.ts";
import type { TrialRequest } from "../trial-types.ts";
import { type CachePart, findPaths, findPathsIn, inspectPath, outermost, overlap } from "./cache-paths.ts";
import { isExact } from "./plan.ts";
import { heldIn, type Slot, slotsIn } from "./restore.ts";
import {
  type CacheRecord,
  cachesIn,
  filesIn,
  nameFor,
  nextBuildTime,
  pendingIn,
  readRecord,
  recordIn,
  targetFolder,
} from "./shelf.ts";

export interface Passed extends Pick<TrialRequest, "binding" | "target" | "tree" | "signal"> {
  readonly stage: Stage;
  readonly run: RunStep;
  readonly slots: readonly Slot[];
  readonly stamps: Stamps;
  /** No check has run on the stage. */
  readonly isInstalled?: boolean;
  readonly ofFailedPolicy?: boolean;
}

/** The paths that other caches hold. */
export type Taken = Record<CachePart, string[]>;
export const noneTaken = (): Taken => ({ place: [], home: [] });

const SET_ID_BITS = 0o6000;
const writtenIn = (stage: Stage, part: CachePart): string =>
  part === "home" ? homeFolderOf(stage) : (stage.overlay?.upper ?? stage.folder);
const layersIn = (stage: Stage, part: CachePart): readonly string[] | undefined =>
  part === "home" ? stage.inherited?.home : stage.overlay?.higher;

/** An overlay's top layer is only a delta, so a path that had a cache below it is read through the overlay. */
async function copyOut({ stage, run, signal }: Passed, part: CachePart, paths: readonly string[]): Promise<string> {
  const name = `cache-${uniqueName()}`;
  const folder = join(temporaryFolderOf(stage), name);
  mkdirSync(folder);
  const lines = paths.map((path) => {
    const [from, to] = [shellWord(`./${path}`), `"$TMPDIR"/${name}/files/${shellWord(dirname(path))}`];
    return `if [ -e ${from} ]; then mkdir -p ${to}; cp -a ${from} ${to}; fi`;
  });
  const start = ["set -e", "PATH=/usr/bin:/bin:$PATH", ...(part === "home" ? ['cd "$HOME"'] : [])];
  writeFileSync(join(folder, "copy"), [...start, ...lines].join("\n"));
  let output = "";
  const step = { run: `. "$TMPDIR"/${name}/copy`, timeoutMs: HOUR, network: false };
  const result = await run(step, { signal, output: (chunk) => (output = clip(output + chunk.toString(), 300)) });
  if (result.kind !== "exited" || result.status !== 0) throw new Error(output || `the copy was ${result.kind}`);
  return filesIn(folder);
}

/** Gives the size on disk. Takes off set-id bits, and times in the future, which no changed source could beat. */
async function normalizeFiles(path: Buffer, builtAt: number): Promise<number> {
  const stats = lstatSync(path);
  if (stats.mtimeMs > builtAt) lutimesSync(path, stats.atime, new Date(builtAt));
  if (stats.isFile() && stats.mode & SET_ID_BITS) chmodSync(path, stats.mode & 0o777);
  let bytes = stats.blocks * 512;
  for (const name of stats.isDirectory() ? await readdir(path, "buffer") : []) {
    bytes += await normalizeFiles(Buffer.concat([path, Buffer.from("/"), name]), builtAt);
  }
  return bytes;
}

/** Moves the paths that exist into `files`, and gives them. */
async function gather(passed: Passed, part: CachePart, paths: readonly string[], files: string): Promise<string[]> {
  const below = passed.stage.overlay ? heldIn(slotsIn(passed.slots, part)).flatMap((held) => held.paths) : [];
  const isLayered = (path: string): boolean =>
    !!layersIn(passed.stage, part) || below.some((other) => overlap(path, other));
  const layered = new Set(paths.filter(isLayered));
  const copies = layered.size > 0 ? await copyOut(passed, part, [...layered]) : "";
  return paths.filter((path) => {
    const root = layered.has(path) ? copies : writtenIn(passed.stage, part);
    const found = inspectPath(root, path);
    // Anything else is an overlay's mark for a deleted file, or cannot be reused.
    if (!found || found.isInTheWay || !(found.stats.isDirectory() || found.stats.isFile())) return false;
    makeFolder(dirname(join(files, path)));
    // Only root can move a read-only folder to another parent.
    if (found.stats.isDirectory()) chmodSync(join(root, path), found.stats.mode | 0o700);
    renameSync(join(root, path), join(files, path));
    chmodSync(join(files, path), found.stats.mode);
    return true;
  });
}

/** A package manager makes `packages/a/node_modules` only at times, so a name that is there elsewhere is no mistake. */
function unmatchedIn(files: string, entries: readonly string[]): string[] {
  const found = entries.filter((entry) => findPaths(files, [entry]).length > 0);
  const isOptional = (entry: string): boolean => entry.includes("*") && found.includes(basename(entry));
  return entries.filter((entry) => !found.includes(entry) && !isOptional(entry));
}

async function saveSlot(passed: Passed, slot: Slot, taken: string[]): Promise<void> {
  const { binding, stage, target, tree, stamps, isInstalled, ofFailedPolicy } = passed;
  const { part, entries } = slot;
  const written = [writtenIn(stage, part), ...(layersIn(stage, part) ?? [])].flatMap((root) =>
    findPathsIn(part, root, entries),
  );
  const found = outermost([...written, ...(slot.held?.paths ?? [])]);
  const untracked = found.filter((path) => !slot.tracked.some((other) => overlap(path, other)));
  const free = untracked.filter((path) => !taken.some((other) => overlap(path, other)));
  const isShared = free.length < untracked.length;
  if (isShared) slot.notes.push("A path that overlaps another cache's is left to that one.");
  taken.push(...free);
  const draft = join(stage.scratch, `cache-${uniqueName()}`);
  const paths = await gather(passed, part, free, makeFolder(filesIn(draft)));
  const builtAt = nextBuildTime(binding, target);
  const bytes = await normalizeFiles(Buffer.from(filesIn(draft)), builtAt);
  const whole = !isShared && slot.tracked.length === 0;
  // A path that was left out has a note of its own. A tool makes its folder in the home only when it downloads.
  const unmatched = whole && part === "place" ? unmatchedIn(filesIn(draft), entries) : [];
  const record: CacheRecord = { tree, paths, whole, unmatched, isInstalled, ofFailedPolicy, bytes, stamps };
  writeFileSync(recordIn(draft), JSON.stringify(record));
  const pending = makeFolder(join(pendingIn(targetFolder(binding, target)), tree));
  // Of the pending caches, only that of a failed policy can be in use.
  for (const earlier of cachesIn(pending).filter((each) => isExact(each, slot.wanted)))
    if (!readRecord(earlier)?.ofFailedPolicy) moveToTrash(binding.host, earlier.folder);
  renameSync(draft, join(pending, nameFor(slot.wanted, builtAt)));
}

/** A cache that cannot be saved costs the candidate nothing but a note. Only a refused path throws. */
export async function saveCaches(passed: Passed, due = passed.slots, taken = noneTaken()): Promise<void> {
  for (const { hit, part, held } of passed.slots) if (hit === "exact") taken[part].push(...(held?.paths ?? []));
  for (const slot of due.filter(({ hit }) => hit !== "exact")) {
    try {
      await saveSlot(passed, slot, taken[slot.part]);
    } catch (error) {
      const { exit, message } = explain(error);
      if (exit === EXIT.refused) throw error;
      slot.notes.push(`Not saved: ${oneLine(message)}`);
    }
  }
}
