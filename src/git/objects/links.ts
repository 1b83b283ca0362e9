import { type Git, LITERAL_PATHS } from "../git.ts";
import { MODE, parseTreeEntry, type TreeEntry } from "./trees.ts";

/** The files and folders at and below some paths of a tree. With no path, all of them. */
export async function listBelow(git: Git, tree: string, paths: readonly string[]): Promise<TreeEntry[]> {
  const args = ["ls-tree", "-r", "-t", "-z", "--full-tree", tree, "--", ...paths];
  return (await git.records(args, { env: LITERAL_PATHS })).map(parseTreeEntry);
}

/** What each link among the entries says, by its object id. */
export async function linkTexts(
  git: Git,
  entries: readonly TreeEntry[],
  encoding: BufferEncoding = "utf8",
): Promise<Map<string, string>> {
  const ids = [...new Set(entries.filter(({ mode }) => mode === MODE.link).map(({ id }) => id))];
  const texts = new Map<string, string>();
  if (ids.length === 0) return texts;
  const { bytes } = await git.expect(["cat-file", "--batch=%(objectsize)"], [0], { input: `${ids.join("\n")}\n` });
  let at = 0;
  for (const id of ids) {
    const start = bytes.indexOf("\n", at) + 1;
    const end = start + Number(bytes.toString("utf8", at, start));
    texts.set(id, bytes.toString(encoding, start, end));
    at = end + 1;
  }
  return texts;
}
