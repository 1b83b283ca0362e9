// Which folders a goal speaks of. In a monorepo, those matter more than their many neighbours.
import { nameOf, parentOf } from "../../git/objects/tree-index.ts";

/** A name that more folders have, such as `src`, points at none of them. */
const MOST_NAMESAKES = 4;

/** Outermost first, without the root. */
export const foldersAbove = (path: string): string[] =>
  [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** Those that `text` names by a path in them, or by their own name as a word, in any letter case. */
export function namedFolders(files: readonly string[], text: string): string[] {
  const folders = new Set(files.map(parentOf));
  for (const folder of folders) folders.add(parentOf(folder));
  folders.delete("");
  const lower = text.toLowerCase();
  const byName = new Map((lower.match(/[\p{L}\d][\p{L}\d_-]+/gu) ?? []).map((word) => [word, [] as string[]]));
  for (const folder of folders) byName.get(nameOf(folder).toLowerCase())?.push(folder);
  const spelled = new Map([...folders].map((folder) => [folder.toLowerCase(), folder]));
  const paths = lower.split(/[\s`'",;:()]+/).filter((word) => word.includes("/"));
  const byPath = paths.flatMap((path) =>
    foldersAbove(`${path.replace(/^\.?\/|\.+$/g, "")}/`)
      .flatMap((folder) => spelled.get(folder) ?? [])
      .slice(-1),
  );
  const named = [...byPath, ...[...byName.values()].filter(({ length }) => length <= MOST_NAMESAKES).flat()];
  const outer = new Set(named.flatMap(foldersAbove));
  return [...new Set(named)].filter((folder) => !outer.has(folder));
}
