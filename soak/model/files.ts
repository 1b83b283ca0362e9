// Trees as the model sees them. A file keeps its name, such as f12, through every rename, so no merge has to guess.

export interface File {
  readonly path: string;
  /** For a link, where it leads. */
  readonly text: string;
  readonly isLink: boolean;
}

/** By name. */
export type Tree = ReadonlyMap<string, File>;

export interface Change {
  readonly name: string;
  readonly from: File | undefined;
  readonly to: File | undefined;
}

export const nameOf = (path: string): string => /\bf\d+\b/.exec(path)?.[0] ?? path;

/** Only the last line of a file ever changes. */
export const lastLine = ({ text }: File): string => text.trimEnd().split("\n").at(-1) ?? "";

export const isSame = (a: File | undefined, b: File | undefined): boolean => a?.path === b?.path && a?.text === b?.text;

export const describe = (file: File | undefined): string =>
  file ? `${file.path} ${file.isLink ? "->" : "="} ${lastLine(file)}` : "nothing";

export const changesBetween = (from: Tree, to: Tree): Change[] =>
  [...new Set([...from.keys(), ...to.keys()])]
    .map((name) => ({ name, from: from.get(name), to: to.get(name) }))
    .filter((change) => !isSame(change.from, change.to));

export function overwrite(tree: Tree, changes: readonly Pick<Change, "name" | "to">[]): Tree {
  const next = new Map(tree);
  for (const { name, to } of changes) {
    if (to) next.set(name, to);
    else next.delete(name);
  }
  return next;
}

/** Two people brought a deleted file back under different paths. Git rightly keeps both, and the model cannot. */
export class Twins extends Error {}

const CONFLICT = null;

function threeWay(base: string, ours: string, theirs: string): string | typeof CONFLICT {
  if (ours === base || ours === theirs) return theirs;
  return theirs === base ? ours : CONFLICT;
}

function mergeFile({ from, to }: Change, found: File | undefined): File | undefined | typeof CONFLICT {
  if (isSame(found, from) || isSame(found, to)) return to;
  if (!from && to && found && to.path !== found.path) throw new Twins();
  if (!from || !to || !found) return CONFLICT;
  const [path, text] = [threeWay(from.path, found.path, to.path), threeWay(from.text, found.text, to.text)];
  return path === CONFLICT || text === CONFLICT ? CONFLICT : { ...to, path, text };
}

export interface Merged {
  /** A file in conflict is as it was. */
  readonly tree: Tree;
  readonly conflicts: readonly string[];
}

export function merge(onto: Tree, changes: readonly Change[]): Merged {
  let tree = onto;
  const conflicts: string[] = [];
  for (const change of changes) {
    const to = mergeFile(change, tree.get(change.name));
    if (to === CONFLICT) conflicts.push(change.name);
    else tree = overwrite(tree, [{ name: change.name, to }]);
  }
  return { tree, conflicts };
}

/** A sentence for each way in which a real tree is not the model's, but for the files that are free to differ. */
export const differences = (
  expected: Merged,
  found: Tree,
  isFree: (name: string) => boolean = () => false,
): string[] => [
  ...expected.conflicts.filter((name) => !isFree(name)).map((name) => `both sides changed ${name}, with no conflict`),
  ...changesBetween(expected.tree, found)
    .filter(({ name }) => !isFree(name) && !expected.conflicts.includes(name))
    .map(({ from, to }) => `expected ${describe(from)}, found ${describe(to)}`),
];
