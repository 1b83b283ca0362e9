// A whole tree in memory. A path here has one character for each byte, and "" is the root.
import { type Git, splitRecords } from "../git.ts";
import { linkTexts } from "./links.ts";
import { MODE, parseTreeEntry, type TreeEntry } from "./trees.ts";

export interface TreeIndex {
  readonly entries: ReadonlyMap<string, TreeEntry>;
  inside(folder: string): readonly TreeEntry[];
  /** What each link says, by its object id. */
  links(): Promise<ReadonlyMap<string, string>>;
}

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** The tip and a few candidates. */
const REMEMBERED = 4;
const recent = new Map<string, TreeIndex>();

async function read(git: Git, tree: string): Promise<TreeIndex> {
  const { bytes } = await git.expect(["ls-tree", "-r", "-t", "-z", "--full-tree", tree], [0]);
  const entries = new Map<string, TreeEntry>([["", { mode: MODE.folder, id: tree, path: "" }]]);
  const children = new Map<string, TreeEntry[]>();
  for (const entry of splitRecords(bytes.toString("latin1")).map(parseTreeEntry)) {
    const parent = parentOf(entry.path);
    entries.set(entry.path, entry);
    if (!children.get(parent)?.push(entry)) children.set(parent, [entry]);
  }
  let links: ReadonlyMap<string, string> | undefined;
  return {
    entries,
    inside: (folder) => children.get(folder) ?? [],
    links: async () => (links ??= await linkTexts(git, [...entries.values()], "latin1")),
  };
}

export async function indexTree(git: Git, tree: string): Promise<TreeIndex> {
  const index = recent.get(tree) ?? (await read(git, tree));
  recent.delete(tree);
  recent.set(tree, index);
  for (const old of [...recent.keys()].slice(0, -REMEMBERED)) recent.delete(old);
  return index;
}
