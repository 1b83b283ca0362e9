// Finding a rule's paths among files that a candidate wrote. Nothing here follows a link.
import { lstatSync, readdirSync, type Stats } from "node:fs";
import { join, posix } from "node:path";
import { refusal } from "../../host/errors.ts";
import { unlessMissing } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";
import { printable } from "../../host/values/text.ts";
import { type Pattern, readPattern } from "../policy/patterns.ts";
import { type CacheRule, isInHome } from "../policy/types.ts";

export type CachePart = "place" | "home";

/** Where a rule's folders lie, and its `paths` from there. */
export const siteOf = ({ paths }: CacheRule): { part: CachePart; entries: readonly string[] } =>
  paths.some(isInHome)
    ? { part: "home", entries: paths.map((path) => path.slice("~/".length)) }
    : { part: "place", entries: paths };

/** From the top down, without the root. */
export function foldersAbove(path: string): string[] {
  const parts = path.split("/");
  return parts.slice(1).map((_, index) => parts.slice(0, index + 1).join("/"));
}

export const overlap = (one: string, other: string): boolean => isInside(one, other) || isInside(other, one);

const refusePath = (path: string, problem: string): Error =>
  refusal(
    "cache_path_refused",
    printable(`The cache path ${path} ${problem}, so saving or restoring it could leave the checkout.`),
    "Name the real folder under `paths` in slipway.toml, or remove the link.",
  );

/** What lies at a cache path, or the file that is in its way. Refuses a path that could lead out of `root`. */
export function inspectPath(root: string, path: string): { stats: Stats; isInTheWay: boolean } | undefined {
  if (path.split("/").includes("..")) throw refusePath(path, 'holds ".."');
  for (const part of [...foldersAbove(path), path]) {
    const stats = unlessMissing(() => lstatSync(join(root, part)));
    if (!stats) return undefined;
    if (stats.isSymbolicLink()) {
      throw refusePath(path, part === path ? "is a symbolic link" : `lies under the symbolic link ${part}`);
    }
    if (part === path || !stats.isDirectory()) return { stats, isInTheWay: part !== path };
  }
  return undefined;
}

function matchesBelow(root: string, folder: string, glob: NonNullable<Pattern["glob"]>): string[] {
  return readdirSync(join(root, folder), { withFileTypes: true }).flatMap((entry) => {
    const path = posix.join(folder, entry.name);
    if (entry.name === ".git") return [];
    if (glob.matches(path)) return [path];
    return entry.isDirectory() && glob.mayHold(path) ? matchesBelow(root, path, glob) : [];
  });
}

/** Without those that lie in another. */
export function outermost(paths: readonly string[]): string[] {
  const all = new Set(paths);
  return [...all].filter((path) => !foldersAbove(path).some((folder) => all.has(folder))).sort();
}

export const patternBelow = (root: string, entry: string): Pattern =>
  readPattern(entry, (path) => inspectPath(root, path)?.isInTheWay === false);

/** The paths below `root` that the entries name, and that are taken. */
export function findPaths(root: string, entries: readonly string[]): string[] {
  const named = entries.flatMap((entry) => {
    const { base, glob } = patternBelow(root, entry);
    if (!glob) return [base];
    if (base && !inspectPath(root, base)?.stats.isDirectory()) return [];
    return glob.matches(base) ? [base] : matchesBelow(root, base, glob);
  });
  return outermost(named).filter((path) => inspectPath(root, path));
}

/** A grant is a link in the home, so there a path behind a link is left out and not refused. */
export function findPathsIn(part: CachePart, root: string, entries: readonly string[]): string[] {
  const isLink = (path: string): boolean => unlessMissing(() => lstatSync(join(root, path)))?.isSymbolicLink() ?? false;
  const isDirect = (entry: string): boolean => ![...foldersAbove(entry), entry].some(isLink);
  return findPaths(root, part === "home" ? entries.filter(isDirect) : entries);
}
