import { type Git, LITERAL_PATHS } from "../git.ts";
import { type GitObject, presentObject } from "./read.ts";

export interface TreeEntry {
  readonly mode: string;
  readonly id: string;
  readonly path: string;
}

export const MODE = { folder: "040000", link: "120000", submodule: "160000" } as const;

export function parseTreeEntry(record: string): TreeEntry {
  const tab = record.indexOf("\t");
  const [mode = "", , id = ""] = record.slice(0, tab).split(" ");
  return { mode, id, path: record.slice(tab + 1) };
}

/** Every file of a tree. */
export const listTree = async (git: Git, tree: string): Promise<TreeEntry[]> =>
  (await git.records(["ls-tree", "-r", "-z", "--full-tree", tree])).map(parseTreeEntry);

/** The entries at exactly these paths, files or folders. */
export async function treeEntries(git: Git, tree: string, paths: readonly string[]): Promise<TreeEntry[]> {
  if (paths.length === 0) return [];
  const options = { env: LITERAL_PATHS };
  const records = await git.records(["ls-tree", "-t", "-z", "--full-tree", tree, "--", ...paths], options);
  const wanted = new Set(paths);
  return records.map(parseTreeEntry).filter(({ path }) => wanted.has(path));
}

/** A blob as text, without its byte-order mark. */
export const readBlob = async (git: Git, id: string): Promise<string> =>
  new TextDecoder().decode((await git.expect(["cat-file", "blob", id], [0])).bytes);

/** The files and folders in a folder of a tree ("" is the root), with `deep` at any depth, and those on the way. */
export async function listTreeFolder(git: Git, tree: string, folder: string, deep: boolean): Promise<TreeEntry[]> {
  const args = ["ls-tree", "-t", "-z", "--full-tree", ...(deep ? ["-r"] : []), tree, "--"];
  const records = await git.records(folder ? [...args, `${folder}/`] : args, { env: LITERAL_PATHS });
  return records.map(parseTreeEntry);
}

export interface SizedEntry extends TreeEntry {
  /** In bytes; 0 for a folder or a submodule. */
  readonly size: number;
}

/** Git reads any other mode in a tree object, which only old tools wrote, as one of these. */
export const USUAL_MODE = /^(40000|100644|100755|120000|160000)$/;

/** The entries of a tree object, each stored as `<mode> <name>\0<id>`. A folder's mode has no leading zero here. */
export function entriesOf({ id, bytes }: GitObject, encoding: BufferEncoding = "utf8"): TreeEntry[] {
  const entries: TreeEntry[] = [];
  for (let start = 0, end = bytes.indexOf(0); end > 0; end = bytes.indexOf(0, start)) {
    const space = bytes.indexOf(0x20, start);
    const [path, next] = [bytes.toString(encoding, space + 1, end), end + 1 + id.length / 2];
    entries.push({ mode: bytes.toString("utf8", start, space), id: bytes.toString("hex", end + 1, next), path });
    start = next;
  }
  return entries;
}

/** The entries of a tree's root that have a name, in any letter case. */
export async function rootEntriesNamed(git: Git, treeish: string, name: string): Promise<SizedEntry[]> {
  const root = await presentObject(git, `${treeish}^{tree}`, "contents");
  const [entry, ...others] = root ? entriesOf(root).filter(({ path }) => path.toLowerCase() === name) : [];
  const blob = entry?.mode === "100644" && others.length === 0 && (await presentObject(git, entry.id, "info"));
  if (blob) return [{ ...entry, size: blob.size }];
  // Anything but one plain file is rare, and git knows best how to read its mode.
  const records = await git.records(["ls-tree", "-l", "-z", "--full-tree", "--end-of-options", treeish]);
  return records
    .filter((record) => record.slice(record.indexOf("\t") + 1).toLowerCase() === name)
    .map((record) => ({ ...parseTreeEntry(record), size: Number(/ (\d+)\t/.exec(record)?.[1] ?? 0) }));
}

export const trackedPaths = (git: Git, commit: string): Promise<string[]> =>
  git.records(["ls-tree", "-r", "-z", "--name-only", "--full-tree", commit]);

/** Whether any file of a tree holds a text, leaving out the files that some globs name. */
export async function mentions(git: Git, tree: string, text: string, except: readonly string[]): Promise<boolean> {
  const skipped = except.map((glob) => `:(top,glob,exclude)${glob}`);
  return (
    (await git.expect(["grep", "-q", "-F", "--no-textconv", "-e", text, tree, "--", ...skipped], [0, 1])).status === 0
  );
}
