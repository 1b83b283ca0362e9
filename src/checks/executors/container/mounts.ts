// What a container sees of the host, as the engine's `--mount` arguments.
import { existsSync, statSync, writeFileSync } from "node:fs";
import { dirname, join, relative } from "node:path";
import { makeFolder, realPath, uniqueName } from "../../../host/files/files.ts";
import { isInside } from "../../../host/paths.ts";
import { isReserved } from "../mounts.ts";

export interface Bind {
  readonly source: string;
  readonly target: string;
  readonly isWritable?: boolean;
}

/** Reads the `--bind` and `--ro-bind` triples that the sandbox makes for git. */
export const bindsOf = (words: readonly string[]): Bind[] =>
  words.flatMap((how, index) => {
    const [source = "", target = ""] = words.slice(index + 1, index + 3);
    return index % 3 === 0 ? [{ source, target, isWritable: how === "--bind" }] : [];
  });

/** The value is a line of CSV, so a path with a comma or a quote stays one path. */
export function mountArgument({ source, target, isWritable }: Bind): string {
  const fields = ["type=bind", `source=${source}`, `target=${target}`, ...(isWritable ? [] : ["readonly"])];
  return `--mount=${fields.map((field) => (/[",\n]/.test(field) ? `"${field.replaceAll('"', '""')}"` : field)).join(",")}`;
}

function makeEmptyLike(model: string, path: string): string {
  if (statSync(model).isDirectory()) return makeFolder(path);
  makeFolder(dirname(path));
  writeFileSync(path, "");
  return path;
}

/**
 * Each shown path read-only under its own spelling, with something empty over each hidden one below it.
 * `others` are mounted too, and get a mount point where they lie in such a cover.
 */
export function grantBinds(
  shown: readonly string[],
  hidden: readonly string[],
  others: readonly Bind[],
  scratch: string,
): Bind[] {
  const grants = [...new Set(shown)]
    .filter((path) => existsSync(path) && !isReserved(path) && !isReserved(realPath(path)))
    .map((target) => ({ source: realPath(target), target }));
  const covered = new Map(
    grants.flatMap(({ source, target }) =>
      hidden
        .filter((path) => isInside(path, source) && existsSync(path))
        .map((path) => [join(target, relative(source, path)), path] as const),
    ),
  );
  const inner = [...grants, ...others];
  const isGranted = (target: string): boolean => inner.some((bind) => bind.target === target);
  const isInSight = (target: string): boolean =>
    isGranted(target) || (!covered.has(target) && target !== "/" && isInSight(dirname(target)));
  const covers = [...covered]
    .filter(([target]) => !isGranted(target) && isInSight(dirname(target)))
    .map(([target, path]) => ({ target, source: makeEmptyLike(path, join(scratch, `cover-${uniqueName()}`)) }));
  // The engine cannot make a mount point in a read-only folder.
  for (const cover of covers) {
    for (const { source, target } of inner) {
      if (isInside(target, cover.target)) makeEmptyLike(source, join(cover.source, relative(cover.target, target)));
    }
  }
  return [...grants.filter((grant) => !others.some(({ target }) => target === grant.target)), ...covers];
}
