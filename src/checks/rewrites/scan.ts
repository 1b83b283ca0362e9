// How the tracked files of a place stand between two steps, by their inodes. Nothing here follows a link.
import { type BigIntStats, lstatSync, readdirSync } from "node:fs";
import { Readable } from "node:stream";
import { parentOf } from "../../git/objects/tree-index.ts";
import { errorCode, fault } from "../../host/errors.ts";
import { MINUTE } from "../../host/values/duration.ts";
import type { RunStep } from "../executors/executor.ts";

/** The tracked paths directly in each folder, of which "" is the root. Spelled as in `git/snapshots.ts`. */
export type Tracked = ReadonlyMap<string, readonly string[]>;

/** `undefined` where there is no longer a file or a link. Under an overlay, an untouched file has no entry. */
export type Scan = Map<string, BigIntStats | undefined>;

export const pathIn = (root: string, path: string): string | Buffer =>
  /^[ -~]*$/.test(path) ? `${root}/${path}` : Buffer.concat([Buffer.from(`${root}/`), Buffer.from(path, "latin1")]);

export function byFolder(files: readonly string[]): Tracked {
  const tracked = new Map<string, string[]>([["", []]]);
  function add(path: string): void {
    const folder = parentOf(path);
    if (!tracked.has(folder)) {
      tracked.set(folder, []);
      add(folder);
    }
    tracked.get(folder)?.push(path);
  }
  for (const file of files) add(file);
  return tracked;
}

/** What a step has made unreadable is as good as gone. */
export function unlessGone<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (errorCode(error) === "ENOENT" || errorCode(error) === "EACCES") return undefined;
    throw error;
  }
}

function markGone(scan: Scan, tracked: Tracked, path: string): void {
  const below = tracked.get(path);
  if (!below) scan.set(path, undefined);
  for (const each of below ?? []) markGone(scan, tracked, each);
}

/** `present` picks those of a folder's paths that are to be looked at. */
function scanFolders(root: string, tracked: Tracked, present: (folder: string) => readonly string[]): Scan {
  const scan: Scan = new Map();
  function visit(folder: string): void {
    for (const path of present(folder)) {
      const stats = unlessGone(() => lstatSync(pathIn(root, path), { bigint: true }));
      if (tracked.has(path) && stats?.isDirectory()) visit(path);
      else if (!tracked.has(path) && (stats?.isFile() || stats?.isSymbolicLink())) scan.set(path, stats);
      else markGone(scan, tracked, path);
    }
  }
  visit("");
  return scan;
}

export const scanPlace = (root: string, tracked: Tracked): Scan =>
  scanFolders(root, tracked, (folder) => tracked.get(folder) ?? []);

/** For each path, whether a step would find it. Only the shell's own commands run. */
export async function areInSight(run: RunStep, paths: readonly string[]): Promise<boolean[]> {
  const script = [
    'has() { if [ -e "$1" ] || [ -L "$1" ]; then printf y; else printf n; fi; }',
    ...paths.map((path) => `has '${path.replaceAll("'", "'\\''")}'`),
  ];
  let answers = "";
  const input = Readable.from([Buffer.from(`${script.join("\n")}\n`, "latin1")]);
  const step = { run: "exec /bin/sh", timeoutMs: MINUTE, network: false };
  await run(step, { input, output: (chunk) => (answers += chunk.toString()) });
  if (/^[yn]*$/.test(answers) && answers.length === paths.length) return [...answers].map((answer) => answer === "y");
  throw fault("run_lost", "The place could not be read after a step.", "Run `slipway doctor`, then try again.");
}

/**
 * Reads only the top layer. A folder that was removed and made again hides the files below it by an extended
 * attribute, which Node cannot read, so one of those files is looked for through the overlay.
 */
export async function scanOverlay(upper: string, tracked: Tracked, run: RunStep): Promise<Scan> {
  const unwritten: string[][] = [];
  const scan = scanFolders(upper, tracked, (folder) => {
    const paths = tracked.get(folder) ?? [];
    const names = unlessGone(() => readdirSync(pathIn(upper, folder), "latin1"));
    if (!names) return paths;
    const written = new Set(names.map((name) => (folder ? `${folder}/${name}` : name)));
    const rest = paths.filter((path) => !written.has(path));
    if (folder && rest.length > 0) unwritten.push(rest);
    return paths.filter((path) => written.has(path));
  });
  const samples = unwritten.map(([path = ""]) => `./${path}`);
  const inSight = samples.length > 0 ? await areInSight(run, samples) : [];
  for (const path of unwritten.filter((_, index) => !inSight[index]).flat()) markGone(scan, tracked, path);
  return scan;
}
