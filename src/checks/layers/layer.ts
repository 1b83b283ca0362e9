// What steps left for later ones. A path here is as the tracer gives it: "place/dist/a.js", "home/.cargo" or "tmp/x",
// with one character for each byte. Steps wrote these files, so nothing here follows a link.
import { constants, lstatSync, type Stats } from "node:fs";
import { copyFile, link, lstat, mkdir, readdir, readlink, rm, symlink, utimes } from "node:fs/promises";
import { join } from "node:path";
import { parentOf } from "../../git/objects/tree-index.ts";
import { mapLimited } from "../../host/concurrency.ts";
import { makeFolder } from "../../host/files/files.ts";
import { runProgram } from "../../host/processes/subprocess.ts";
import { foldersAbove, outermost } from "../caches/cache-paths.ts";
import { pathIn, unlessGone } from "../rewrites/scan.ts";

export const PARTS = ["place", "home", "tmp"] as const;
export type Part = (typeof PARTS)[number];
/** The folder of the host that holds each part. */
export type Roots = Readonly<Record<Part, string>>;

export interface Layer {
  readonly roots: Partial<Roots>;
  /** What lay at these paths is gone, whatever the layer has there now. */
  readonly removed: readonly string[];
  /** The same as an overlay reads it, unless `roots` says it already. */
  readonly whiteouts?: Roots;
}

export const rootsIn = (folder: string): Roots => ({
  place: makeFolder(join(folder, "place")),
  home: makeFolder(join(folder, "home")),
  tmp: makeFolder(join(folder, "tmp")),
});

export function onDisk(roots: Partial<Roots>, path: string): string | Buffer {
  const slash = `${path}/`.indexOf("/");
  return pathIn(roots[path.slice(0, slash) as Part] ?? "/dev/null", path.slice(slash + 1));
}

export const statsAt = (roots: Partial<Roots>, path: string): Stats | undefined =>
  unlessGone(() => lstatSync(onDisk(roots, path), { throwIfNoEntry: false }));

type Put = (from: string | Buffer, to: string | Buffer, stats: Stats) => Promise<void>;

export const byLinking: Put = (from, to) => link(from, to);

export const byCopying: Put = async (from, to, { atimeMs, mtimeMs }) => {
  await copyFile(from, to, constants.COPYFILE_FICLONE);
  await utimes(to, atimeMs / 1000, mtimeMs / 1000);
};

const remove = (roots: Roots, path: string): Promise<void> => rm(onDisk(roots, path), { recursive: true, force: true });

/** Puts one file, link or empty folder in the place of what is there. A folder stays. True for a folder. */
export async function putEntry(from: Partial<Roots>, to: Roots, path: string, put: Put): Promise<boolean> {
  const [source, destination, there] = [onDisk(from, path), onDisk(to, path), statsAt(to, path)];
  const stats = await lstat(source);
  if (stats.isDirectory() && there?.isDirectory()) return true;
  // Whiteouts, pipes and sockets are left behind.
  if (!stats.isDirectory() && !stats.isFile() && !stats.isSymbolicLink()) return false;
  if (there) await remove(to, path);
  if (stats.isDirectory()) await mkdir(destination, { mode: stats.mode | 0o700 });
  else if (stats.isFile()) await put(source, destination, stats);
  else await symlink(await readlink(source, "buffer"), destination);
  return stats.isDirectory();
}

/** Makes some folders look as they would with the layer over them. */
export async function applyLayer({ roots, removed }: Layer, to: Roots, put: Put): Promise<void> {
  for (const path of removed)
    if (foldersAbove(path).every((folder) => statsAt(to, folder)?.isDirectory())) await remove(to, path);
  for (let folders: string[] = PARTS.filter((part) => roots[part]); folders.length > 0; ) {
    const found = await mapLimited(folders, 8, async (folder) => {
      const below: string[] = [];
      for (const name of await readdir(onDisk(roots, folder), "latin1"))
        if (await putEntry(roots, to, `${folder}/${name}`, put)) below.push(`${folder}/${name}`);
      return below;
    });
    folders = found.flat();
  }
}

async function writeWhiteouts(removed: readonly string[], folder: string): Promise<Roots> {
  const roots = rootsIn(folder);
  const whiteout = join(folder, "whiteout");
  const { status, stderr } = await runProgram("mknod", [whiteout, "c", "0", "0"], { env: { PATH: "/usr/bin:/bin" } });
  if (status !== 0) throw new Error(stderr.trim());
  for (const path of removed) {
    await mkdir(onDisk(roots, parentOf(path)), { recursive: true });
    await link(whiteout, onDisk(roots, path));
  }
  return roots;
}

/** One layer for many, the lowest first, since an overlay can take only a few. */
export async function mergeLayers(layers: Iterable<Layer>, folder: string, forOverlay: boolean): Promise<Layer> {
  const roots = rootsIn(folder);
  const gone: (readonly string[])[] = [];
  for (const layer of layers) {
    await applyLayer(layer, roots, byLinking);
    gone.push(layer.removed);
  }
  const removed = outermost(gone.flat());
  const isMarked = forOverlay && removed.length > 0;
  return { roots, removed, whiteouts: isMarked ? await writeWhiteouts(removed, join(folder, "whiteouts")) : undefined };
}
