// What a run learnt about the tracked files, and whether another tree would tell it the same.
import { nameOf, parentOf, type TreeIndex } from "../../git/objects/tree-index.ts";
import { MODE, type TreeEntry } from "../../git/objects/trees.ts";
import { digest } from "../../host/values/text.ts";
import type { ReadKind, TrackedRead } from "../../store/queue/verdicts.ts";
import { foldersAbove } from "../caches/cache-paths.ts";
import { inTree } from "../layers/view.ts";

export const ABSENT = "";
/** With more reads than this, a folder that was read whole is kept as one. */
const MOST_SINGLE_READS = 2000;
const STRENGTH: Readonly<Record<ReadKind, number>> = { entry: 0, listing: 1, below: 2 };

const kindOf = ({ mode }: TreeEntry): string => (mode.startsWith("100") ? "file" : mode);

/** The indexes of similar trees share the lists of the folders that they have alike. */
const listings = new WeakMap<readonly TreeEntry[], string>();

function listingOf(entries: readonly TreeEntry[]): string {
  const listing = listings.get(entries) ?? digest(entries.map((each) => [nameOf(each.path), kindOf(each)]));
  listings.set(entries, listing);
  return listing;
}

function fingerprint(index: TreeIndex, path: string, kind: ReadKind): string {
  const entry = index.entries.get(path);
  if (!entry) return ABSENT;
  if (entry.mode !== MODE.folder || kind === "below") return `${entry.mode} ${entry.id}`;
  return kind === "entry" ? entry.mode : listingOf(index.inside(path));
}

function joinWholeFolders(index: TreeIndex, kinds: Map<string, ReadKind>): void {
  const whole = new Set<string>();
  function isWhole({ path, mode }: TreeEntry): boolean {
    if (mode !== MODE.folder || kinds.get(path) === "below") return kinds.has(path);
    if (index.inside(path).map(isWhole).includes(false) || kinds.get(path) !== "listing") return false;
    whole.add(path);
    return true;
  }
  index.inside("").forEach(isWhole);
  for (const path of whole) kinds.set(path, "below");
  for (const path of kinds.keys()) if (foldersAbove(path).some((folder) => whole.has(folder))) kinds.delete(path);
}

/** A path that the tree lacks counts by where the tree ends, so all of `node_modules` is one absent name. */
export function trackedReads(index: TreeIndex, paths: Iterable<readonly [string, ReadKind]>): TrackedRead[] {
  const kinds = new Map<string, ReadKind>();
  const add = (path: string, kind: ReadKind): void => {
    if (STRENGTH[kind] >= STRENGTH[kinds.get(path) ?? "entry"]) kinds.set(path, kind);
  };
  for (const [read, kind] of paths) {
    let path = inTree(read);
    if (path === undefined) continue;
    if (index.entries.has(path)) {
      add(path, kind);
      continue;
    }
    while (!index.entries.has(parentOf(path))) path = parentOf(path);
    add(parentOf(path), "entry");
    add(path, "entry");
  }
  if (kinds.size > MOST_SINGLE_READS) joinWholeFolders(index, kinds);
  return [...kinds].map(([path, kind]) => [path, kind, fingerprint(index, path, kind)]);
}

export const holdsIn = (index: TreeIndex, [path, kind, seen]: TrackedRead): boolean =>
  fingerprint(index, path, kind) === seen;
