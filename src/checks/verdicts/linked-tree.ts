// A tree as a checkout shows it, where a path may lead through links.
import { posix } from "node:path";
import type { Git } from "../../git/git.ts";
import { linkTexts, listBelow } from "../../git/objects/links.ts";
import { parentOf } from "../../git/objects/tree-index.ts";
import { MODE, type TreeEntry } from "../../git/objects/trees.ts";

/** As many as Linux follows. */
const MOST_LINKS = 40;

export interface Destination {
  /** The links on the way. */
  readonly links: readonly TreeEntry[];
  /** A file or a folder, or the submodule that the path lies in. Absent when the tree has nothing there. */
  readonly entry?: TreeEntry;
  readonly leavesTree?: true;
}

export interface LinkedTree {
  readonly entries: readonly TreeEntry[];
  inside(folder: TreeEntry): readonly TreeEntry[];
  follow(path: string): Destination;
}

/** Reads only what lies below `tops`, names in the root, unless a link there may lead elsewhere. None: all of it. */
export async function readLinkedTree(git: Git, tree: string, tops: readonly string[]): Promise<LinkedTree> {
  const entries = await listBelow(git, tree, tops);
  if (tops.length > 0 && entries.some(({ mode }) => mode === MODE.link)) return readLinkedTree(git, tree, []);
  const texts = await linkTexts(git, entries);
  const byPath = new Map([{ mode: MODE.folder, id: tree, path: "" }, ...entries].map((entry) => [entry.path, entry]));
  const children = new Map<string, TreeEntry[]>();
  for (const entry of entries) {
    const parent = parentOf(entry.path);
    if (!children.get(parent)?.push(entry)) children.set(parent, [entry]);
  }

  function follow(path: string): Destination {
    const links: TreeEntry[] = [];
    const parts = path.split("/");
    let real = "";
    for (let part = parts.shift(); part !== undefined; part = parts.shift()) {
      if (part === "" || part === ".") continue;
      if (part === ".." && real === "") return { links, leavesTree: true };
      real = part === ".." ? parentOf(real) : posix.join(real, part);
      const entry = byPath.get(real);
      if (entry?.mode === MODE.submodule && !parts.includes("..")) return { links, entry };
      if (entry?.mode !== MODE.link) continue;
      const text = texts.get(entry.id) ?? "";
      if (links.push(entry) > MOST_LINKS) return { links };
      if (posix.isAbsolute(text)) return { links, leavesTree: true };
      parts.unshift(...text.split("/"));
      real = parentOf(real);
    }
    return { links, entry: byPath.get(real) };
  }

  return { entries, inside: ({ path }) => children.get(path) ?? [], follow };
}
