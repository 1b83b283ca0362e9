// A whole tree in memory. A path here has one character for each byte, and "" is the root.
import { type Git, splitRecords } from "../git.ts";
import { linkTexts } from "./links.ts";
import { presentObject } from "./read.ts";
import { entriesOf, MODE, parseTreeEntry, type TreeEntry, USUAL_MODE } from "./trees.ts";

export interface TreeIndex {
  /** In no order. */
  readonly entries: ReadonlyMap<string, TreeEntry>;
  inside(folder: string): readonly TreeEntry[];
  /** What each link says, by its object id. */
  links(): Promise<ReadonlyMap<string, string>>;
}

export const parentOf = (path: string): string => path.slice(0, Math.max(0, path.lastIndexOf("/")));
export const nameOf = (path: string): string => path.slice(path.lastIndexOf("/") + 1);

/** The tip and a few candidates. */
const REMEMBERED = 4;
/** Past this many folders that differ, listing the whole tree is faster. */
const MOST_FOLDERS = 64;

interface Maps {
  readonly entries: Map<string, TreeEntry>;
  readonly children: Map<string, TreeEntry[]>;
}

const recent = new Map<string, Maps & TreeIndex>();

const rootOf = (tree: string): TreeEntry => ({ mode: MODE.folder, id: tree, path: "" });

async function listWhole(git: Git, tree: string): Promise<Maps> {
  const { bytes } = await git.expect(["ls-tree", "-r", "-t", "-z", "--full-tree", tree], [0]);
  const entries = new Map([["", rootOf(tree)]]);
  const children = new Map<string, TreeEntry[]>();
  for (const entry of splitRecords(bytes.toString("latin1")).map(parseTreeEntry)) {
    const parent = parentOf(entry.path);
    entries.set(entry.path, entry);
    if (!children.get(parent)?.push(entry)) children.set(parent, [entry]);
  }
  return { entries, children };
}

/** `undefined` when the folder is not in this repository, or anything in it is odd. */
async function listFolder(git: Git, folder: string, id: string | undefined): Promise<TreeEntry[] | undefined> {
  if (id === undefined) return [];
  const object = await presentObject(git, `${id}^{tree}`, "contents");
  if (!object) return undefined;
  const found = entriesOf(object, "latin1");
  const isOdd = found.some(({ mode, path }) => !USUAL_MODE.test(mode) || !/^[^/]+$/.test(path));
  if (isOdd || new Set(found.map(({ path }) => path)).size < found.length) return undefined;
  return found.map(({ mode, id, path }) => ({
    mode: mode.padStart(6, "0"),
    id,
    path: folder ? `${folder}/${path}` : path,
  }));
}

const foldersAmong = (entries: readonly TreeEntry[]): Map<string, string> =>
  new Map(entries.filter(({ mode }) => mode === MODE.folder).map(({ path, id }) => [path, id]));

/** Reads only the folders that differ from another tree's. */
async function derive(git: Git, [from, known]: [string, Maps], tree: string): Promise<Maps | undefined> {
  const due: [folder: string, old?: string, now?: string][] = [["", from, tree]];
  const changes: { folder: string; before: TreeEntry[]; after: TreeEntry[] }[] = [];
  for (const [folder, old, now] of due) {
    if (due.length > MOST_FOLDERS) return undefined;
    const [before, after] = await Promise.all([listFolder(git, folder, old), listFolder(git, folder, now)]);
    if (!before || !after) return undefined;
    changes.push({ folder, before, after });
    const [were, are] = [foldersAmong(before), foldersAmong(after)];
    for (const path of new Set([...were.keys(), ...are.keys()]))
      if (were.get(path) !== are.get(path)) due.push([path, were.get(path), are.get(path)]);
  }
  const [entries, children] = [new Map(known.entries).set("", rootOf(tree)), new Map(known.children)];
  for (const { folder, before, after } of changes) {
    for (const { path } of before) entries.delete(path);
    for (const entry of after) entries.set(entry.path, entry);
    if (after.length > 0) children.set(folder, after);
    else children.delete(folder);
  }
  return { entries, children };
}

async function read(git: Git, tree: string): Promise<Maps & TreeIndex> {
  const latest = [...recent].at(-1);
  const { entries, children } = (latest && (await derive(git, latest, tree))) ?? (await listWhole(git, tree));
  let links: ReadonlyMap<string, string> | undefined;
  return {
    entries,
    children,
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
