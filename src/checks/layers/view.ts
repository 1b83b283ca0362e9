// The files that a step finds as it starts: a tree, with the layers of caches and earlier steps.
import { readdirSync, readlinkSync, type Stats } from "node:fs";
import { nameOf, parentOf, type TreeIndex } from "../../git/objects/tree-index.ts";
import { MODE, type TreeEntry } from "../../git/objects/trees.ts";
import { unlessGone } from "../rewrites/scan.ts";
import { type Layer, onDisk, type Part, statsAt } from "./layer.ts";

/** What the layers have at one path. */
export interface Made {
  readonly stats?: Stats;
  /** Those that hold it, the highest first. Only a folder has more than one. */
  readonly layers: readonly Layer[];
  /** Whether the tree's own entry is out of sight. */
  readonly hidesTree: boolean;
}

export interface View {
  readonly index: TreeIndex;
  made(path: string): Made;
  /** The tree's entry, unless a layer hides it. */
  tracked(path: string): TreeEntry | undefined;
  /** The names in a folder that any layer has something to say about. */
  madeNames(folder: string): string[];
  names(folder: string): string[];
  /** Where the host finds what a layer has at a path. */
  source(path: string): string | Buffer | undefined;
  madeLink(path: string): string | undefined;
}

/** The path in the tree, for one in the place. */
export const inTree = (path: string): string | undefined =>
  path === "place" || path.startsWith("place/") ? path.slice("place/".length) : undefined;

/** The lowest layer is first. */
export function viewOf(index: TreeIndex, layers: readonly Layer[]): View {
  const removedBy = new Map(layers.map((layer) => [layer, new Set(layer.removed)]));
  const removed = new Set(layers.flatMap((layer) => layer.removed));
  const known = new Map<string, Made>();

  function look(path: string): Made {
    if (!path.includes("/")) {
      const holders = layers.filter(({ roots }) => roots[path as Part]).reverse();
      return { layers: holders, hidesTree: false };
    }
    const above = made(parentOf(path));
    const inSight = above.stats?.isDirectory() === false ? [] : above.layers;
    const holders: Layer[] = [];
    let top: Stats | undefined;
    for (const layer of layers.toReversed()) {
      const stats = inSight.includes(layer) ? statsAt(layer.roots, path) : undefined;
      if (stats && !stats.isCharacterDevice() && (!top || stats.isDirectory())) {
        top ??= stats;
        holders.push(layer);
      }
      const isLast = (stats && !stats.isDirectory()) || removedBy.get(layer)?.has(path);
      if (isLast) return { stats: top, layers: holders, hidesTree: true };
    }
    return { stats: top, layers: holders, hidesTree: above.hidesTree };
  }

  function made(path: string): Made {
    const found = known.get(path) ?? look(path);
    known.set(path, found);
    return found;
  }

  function tracked(path: string): TreeEntry | undefined {
    const entry = index.entries.get(inTree(path) ?? "\0");
    return entry && !made(path).hidesTree ? entry : undefined;
  }

  const trackedNames = (folder: string): string[] => {
    const entry = tracked(folder);
    return entry?.mode === MODE.folder ? index.inside(entry.path).map(({ path }) => nameOf(path)) : [];
  };

  function madeNames(folder: string): string[] {
    const { stats, layers: holders } = made(folder);
    const folders = stats?.isDirectory() === false ? [] : holders.map(({ roots }) => onDisk(roots, folder));
    const written = folders.flatMap((each) => unlessGone(() => readdirSync(each, "latin1")) ?? []);
    const gone = removed.size > 0 ? trackedNames(folder).filter((name) => removed.has(`${folder}/${name}`)) : [];
    return [...new Set([...written, ...gone])].sort();
  }

  const names = (folder: string): string[] =>
    [...new Set([...madeNames(folder), ...trackedNames(folder)])].filter(
      (name) => tracked(`${folder}/${name}`) ?? made(`${folder}/${name}`).stats,
    );

  function source(path: string): string | Buffer | undefined {
    const [holder] = made(path).layers;
    return holder && onDisk(holder.roots, path);
  }

  const madeLink = (path: string): string | undefined =>
    made(path).stats?.isSymbolicLink() ? readlinkSync(source(path) ?? "", "latin1") : undefined;

  return { index, made, tracked, madeNames, names, source, madeLink };
}
