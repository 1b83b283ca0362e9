// New trees from old ones. They need no index, so git refuses none of a candidate's paths.
import { type Git, joinRecords, splitRecords } from "../git.ts";
import { MODE, parseTreeEntry, type TreeEntry, treeEntries } from "./trees.ts";

type File = Pick<TreeEntry, "mode" | "id">;
/** A path, and what is to be there. `undefined` deletes it. */
export type Edit = readonly [path: string, file: File | undefined];

const KINDS: Record<string, string> = { [MODE.folder]: "tree", [MODE.submodule]: "commit" };

/** A path here has one character for each byte. `undefined` for a folder that is left empty. */
async function editFolder(git: Git, tree: string | undefined, edits: readonly Edit[]): Promise<string | undefined> {
  const listing = tree ? (await git.expect(["ls-tree", "-z", "--full-tree", tree], [0])).bytes.toString("latin1") : "";
  const entries = new Map<string, File | undefined>();
  for (const entry of splitRecords(listing).map(parseTreeEntry)) entries.set(entry.path, entry);
  const below = new Map<string, Edit[]>();
  for (const [path, file] of edits) {
    const [name = "", ...rest] = path.split("/");
    if (rest.length === 0) entries.set(name, file);
    else below.set(name, [...(below.get(name) ?? []), [rest.join("/"), file]]);
  }
  for (const [name, inside] of below) {
    const old = entries.get(name);
    const folder = old?.mode === MODE.folder ? old.id : undefined;
    const id = await editFolder(git, folder, inside);
    if (id || folder) entries.set(name, id ? { mode: MODE.folder, id } : undefined);
  }
  const records = [...entries].flatMap(([name, file]) =>
    file ? [`${file.mode} ${KINDS[file.mode] ?? "blob"} ${file.id}\t${name}`] : [],
  );
  if (records.length === 0) return undefined;
  return git.run(["mktree", "-z", "--missing"], { input: Buffer.from(joinRecords(records), "latin1") });
}

export async function editTree(git: Git, tree: string, edits: readonly Edit[]): Promise<string> {
  if (edits.length === 0) return tree;
  const inBytes = edits.map(([path, file]): Edit => [Buffer.from(path).toString("latin1"), file]);
  return (await editFolder(git, tree, inBytes)) ?? git.run(["mktree"], { input: "" });
}

/** A tree with these paths as another has them. */
export async function withFilesOf(git: Git, tree: string, source: string, paths: readonly string[]): Promise<string> {
  const files = new Map((await treeEntries(git, source, paths)).map((entry) => [entry.path, entry]));
  return editTree(
    git,
    tree,
    paths.map((path) => [path, files.get(path)]),
  );
}
