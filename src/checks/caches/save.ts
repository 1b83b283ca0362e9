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
import { temporaryFolderOf } from "../executors/step-environment.ts";
import type { Stamps } from "../places/stamps.ts";
import type { TrialRequest } from "../trial-types.ts";
import { findPaths, inspectPath, outermost, overlap } from "./cache-paths.ts";
import { isExact } from "./plan.ts";
import { heldIn, type Slot } from "./restore.ts";
import {
  type CacheRecord,
  cachesIn,
  filesIn,
  nameFor,
  nextBuildTime,
  pendingIn,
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
}

const SET_ID_BITS = 0o6000;
const writtenIn = (stage: Stage): string => stage.overlay?.upper ?? stage.folder;

/** An overlay's top layer is only a delta, so a path that had a cache below it is read through the overlay. */
async function copyOut({ stage, run, signal }: Passed, paths: readonly string[]): Promise<string> {
  const name = `cache-${uniqueName()}`;
  const folder = join(temporaryFolderOf(stage), name);
  mkdirSync(folder);
  const lines = paths.map((path) => {
    const [from, to] = [shellWord(`./${path}`), `"$TMPDIR"/${name}/files/${shellWord(dirname(path))}`];
    return `if [ -e ${from} ]; then mkdir -p ${to}; cp -a ${from} ${to}; fi`;
  });
  writeFileSync(join(folder, "copy"), ["set -e", "PATH=/usr/bin:/bin:$PATH", ...lines].join("\n"));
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
async function gather(passed: Passed, paths: readonly string[], files: string): Promise<string[]> {
  const below = passed.stage.overlay ? heldIn(passed.slots).flatMap((held) => held.paths) : [];
  const isLayered = (path: string): boolean =>
    !!passed.stage.overlay?.higher || below.some((other) => overlap(path, other));
  const layered = new Set(paths.filter(isLayered));
  const copies = layered.size > 0 ? await copyOut(passed, [...layered]) : "";
  return paths.filter((path) => {
    const root = layered.has(path) ? copies : writtenIn(passed.stage);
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
  const { binding, stage, target, tree, stamps, isInstalled } = passed;
  const written = [writtenIn(stage), ...(stage.overlay?.higher ?? [])].flatMap((root) =>
    findPaths(root, slot.wanted.rule.paths),
  );
  const found = outermost([...written, ...(slot.held?.paths ?? [])]);
  const untracked = found.filter((path) => !slot.tracked.some((other) => overlap(path, other)));
  const free = untracked.filter((path) => !taken.some((other) => overlap(path, other)));
  const isShared = free.length < untracked.length;
  if (isShared) slot.notes.push("A path that overlaps another cache's is left to that one.");
  taken.push(...free);
  const draft = join(stage.scratch, `cache-${uniqueName()}`);
  const paths = await gather(passed, free, makeFolder(filesIn(draft)));
  const builtAt = nextBuildTime(binding, target);
  const bytes = await normalizeFiles(Buffer.from(filesIn(draft)), builtAt);
  const whole = !isShared && slot.tracked.length === 0;
  // A path that was left out has a note of its own.
  const unmatched = whole ? unmatchedIn(filesIn(draft), slot.wanted.rule.paths) : [];
  const record: CacheRecord = { tree, paths, whole, unmatched, isInstalled, bytes, stamps };
  writeFileSync(recordIn(draft), JSON.stringify(record));
  const pending = makeFolder(join(pendingIn(targetFolder(binding, target)), tree));
  for (const earlier of cachesIn(pending)) if (isExact(earlier, slot.wanted)) moveToTrash(binding.host, earlier.folder);
  renameSync(draft, join(pending, nameFor(slot.wanted, builtAt)));
}

/** A cache that cannot be saved costs the candidate nothing but a note. Only a refused path throws. */
export async function saveCaches(passed: Passed, due = passed.slots, taken: string[] = []): Promise<void> {
  taken.push(...heldIn(passed.slots.filter(({ hit }) => hit === "exact")).flatMap(({ paths }) => paths));
  for (const slot of due.filter(({ hit }) => hit !== "exact")) {
    try {
      await saveSlot(passed, slot, taken);
    } catch (error) {
      const { exit, message } = explain(error);
      if (exit === EXIT.refused) throw error;
      slot.notes.push(`Not saved: ${oneLine(message)}`);
    }
  }
}
