// The times of a place's files, for builds that go by them. A file that is as it was when a cache was built gets the
// time that it had then, and any other is newer than that cache. So the build sees what it would in one checkout.
import { lstatSync, lutimesSync, readdirSync, realpathSync } from "node:fs";
import { basename, dirname, join, relative } from "node:path";
import { logUnlessMissing, unlessMissing } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";

/** The paths whose time is not `LONG_AGO`, each with its time in milliseconds. */
export type Stamps = readonly (readonly [path: string, time: number])[];

export interface Build {
  readonly builtAt: number;
  readonly stamps: Stamps;
  /** The paths that differ between the cache's tree and the candidate's. */
  readonly differing: readonly string[];
}

const LONG_AGO = Date.UTC(2000, 0, 1);
const UNKNOWN = -1;

function withFolders(paths: Iterable<string>): Set<string> {
  const all = new Set<string>();
  for (const start of paths) for (let path = start; !all.has(path); path = dirname(path)) all.add(path);
  return all;
}

/** The stamps after git has written or deleted some paths. */
export const afterWriting = (stamps: Stamps, paths: readonly string[]): Stamps => [
  ...new Map([...stamps, ...[...withFolders(paths)].map((path) => [path, UNKNOWN] as const)]),
];

/** Each path with its real bytes, which differ where a name is not UTF-8. */
function* walk(path: string, bytes: Buffer): Generator<[string, Buffer]> {
  yield [path, bytes];
  for (const entry of readdirSync(bytes, { withFileTypes: true, encoding: "latin1" })) {
    const name = Buffer.from(entry.name, "latin1");
    const below: [string, Buffer] = [join(path, name.toString()), Buffer.concat([bytes, Buffer.from("/"), name])];
    if (entry.isDirectory()) yield* walk(...below);
    else yield below;
  }
}

function linkTarget(root: string, path: string): string | undefined {
  try {
    const [real, top] = [realpathSync.native(join(root, path)), realpathSync.native(root)];
    return isInside(real, top) ? relative(top, real) || "." : undefined;
  } catch (error) {
    logUnlessMissing("a link cannot be followed", error);
    return undefined;
  }
}

/** Adds what changes with a path: a submodule's files, those that attributes rule, and what a link now leads to. */
function affectedBy(root: string, differing: readonly string[]): Set<string> {
  const starts = new Set(differing.map((path) => (basename(path) === ".gitattributes" ? dirname(path) : path)));
  const paths: string[] = [];
  for (const path of starts) {
    paths.push(path);
    const stats = isPlain(root, path) ? unlessMissing(() => lstatSync(join(root, path))) : undefined;
    if (stats?.isSymbolicLink()) starts.add(linkTarget(root, path) ?? path);
    if (stats?.isDirectory()) for (const [below] of walk(path, Buffer.from(join(root, path)))) paths.push(below);
  }
  return withFolders(paths);
}

/** False for a path of another tree that now lies behind a link, which may lead out of the place. */
function isPlain(root: string, path: string): boolean {
  const folder = dirname(path);
  return (
    folder === "." || (isPlain(root, folder) && !!unlessMissing(() => lstatSync(join(root, folder)))?.isDirectory())
  );
}

/** With the `known` stamps of a place, visits only what differs. Gives its new stamps, and the files that it touched. */
export function stampFiles(root: string, known: Stamps | undefined, builds: readonly Build[]) {
  const wanted = new Map<string, number>();
  for (const [path, time] of builds.flatMap(({ stamps }) => stamps)) {
    wanted.set(path, Math.max(time, wanted.get(path) ?? 0));
  }
  const changed = affectedBy(root, [...new Set(builds.flatMap(({ differing }) => differing))]);
  const builtAt = Math.max(0, ...builds.map((build) => build.builtAt));
  const now = Math.max(Date.now(), builtAt + 1);
  const times = new Map(known);
  const touched: string[] = [];

  function stamp(path: string, bytes: Buffer | string): void {
    const stats = unlessMissing(() => lstatSync(bytes));
    if (!stats) return void times.delete(path);
    const has = Math.round(stats.mtimeMs);
    const time = changed.has(path) ? (has > builtAt ? has : now) : (wanted.get(path) ?? LONG_AGO);
    if (time === LONG_AGO) times.delete(path);
    else times.set(path, time);
    if (time === has) return;
    lutimesSync(bytes, new Date(time), new Date(time));
    if (!stats.isDirectory() && path !== ".git") touched.push(path);
  }

  const suspects = [...new Set([...times.keys(), ...wanted.keys(), ...changed])].filter((path) =>
    changed.has(path) ? (times.get(path) ?? 0) <= builtAt : times.get(path) !== wanted.get(path),
  );
  if (!known || suspects.some((path) => path.includes("\uFFFD"))) {
    times.clear();
    for (const [path, bytes] of walk(".", Buffer.from(root))) stamp(path, bytes);
  } else {
    for (const path of suspects) {
      if (isPlain(root, path)) stamp(path, join(root, path));
      else times.delete(path);
    }
  }
  return { stamps: [...times] as Stamps, touched };
}
