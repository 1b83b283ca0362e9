// The tracked files that `inputs` or a cache's `key` names, with all that their links lead to.
import { posix } from "node:path";
import { MODE, type TreeEntry } from "../../git/objects/trees.ts";
import { type Pattern, readPattern } from "../policy/patterns.ts";
import type { LinkedTree } from "./linked-tree.ts";

export interface NamedFiles {
  /** A line for each file, link and submodule, in order. */
  readonly files: readonly string[];
  /** The entries that name nothing. */
  readonly unmatched: readonly string[];
  /** Whether a link leads out of the tree, to something that no key holds. */
  readonly leavesTree: boolean;
}

interface Found {
  readonly files: Set<TreeEntry>;
  leavesTree: boolean;
}

export function existsIn(tree: LinkedTree, path: string): boolean {
  const folder = tree.follow(posix.dirname(path)).entry;
  return !!folder && tree.inside(folder).some((entry) => posix.basename(entry.path) === posix.basename(path));
}

const patternIn = (tree: LinkedTree, entry: string): Pattern => readPattern(entry, (path) => existsIn(tree, path));

function covers({ base, glob }: Pattern, path: string): boolean {
  const isBelow = base === "" || path === base || path.startsWith(`${base}/`);
  if (!isBelow || !glob) return isBelow;
  return (
    glob.matches(path) ||
    (path.lastIndexOf("/") >= Math.max(base.length, 1) && covers({ base, glob }, posix.dirname(path)))
  );
}

/** Adds what one pattern names, and tells whether that is anything. */
function collect(tree: LinkedTree, { base, glob }: Pattern, leftOut: readonly Pattern[], found: Found): boolean {
  const entered = new Set<TreeEntry>();
  const takenWhole = new Set<TreeEntry>();
  let hasMatch = false;

  /** `name` is the path by which a step gets to `real`. `undefined`: everything counts, whatever its name. */
  function visit(real: string, name: string | undefined, isInMatch: boolean): void {
    const isMatch = name === undefined || isInMatch || !glob || glob.matches(name);
    if (name !== undefined && !isMatch && !glob?.mayHold(name)) return;
    const { links, entry, leavesTree } = tree.follow(real);
    const isFolder = entry?.mode === MODE.folder;
    const counts = isMatch || entry?.mode === MODE.submodule;
    if (counts && (leavesTree || (entry ? !isFolder : links.at(-1) && existsIn(tree, real)))) hasMatch = true;
    if (name && leftOut.some((pattern) => covers(pattern, name))) return;
    if (counts || isFolder || leavesTree) for (const link of links) found.files.add(link);
    if (leavesTree && (isMatch || name === base)) found.leavesTree = true;
    if (entry && !isFolder && counts) found.files.add(entry);
    if (!entry || !isFolder || takenWhole.has(entry)) return;
    // Links can give a folder endless names, so one that a link leads to a second time counts whole.
    const isWhole = name === undefined || (links.length > 0 && entered.has(entry));
    if (isWhole) takenWhole.add(entry);
    if (links.length > 0) entered.add(entry);
    for (const { path } of tree.inside(entry)) {
      visit(path, isWhole ? undefined : posix.join(name, posix.basename(path)), isMatch);
    }
  }

  visit(base, base, false);
  return hasMatch;
}

/** `except` are entries too, and leave files out. */
export function namedFiles(tree: LinkedTree, entries: readonly string[], except: readonly string[] = []): NamedFiles {
  const found: Found = { files: new Set(), leavesTree: false };
  const leftOut = except.map((entry) => patternIn(tree, entry));
  const unmatched = entries.filter((entry) => !collect(tree, patternIn(tree, entry), leftOut, found));
  const files = [...found.files].map(({ mode, id, path }) => `${path} ${mode} ${id}`).sort();
  return { files, unmatched, leavesTree: found.leavesTree };
}
