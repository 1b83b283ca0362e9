import type { Git } from "../git.ts";
import { readBlobs } from "./blobs.ts";

/** A line of `=` alone proves nothing: Markdown underlines headings with it. */
const MARKER = "^(<{7,}|>{7,}|[|]{7,}) ";

const count = (lines: readonly string[], line: string): number => lines.filter((other) => other === line).length;

async function markersIn(git: Git, blob: string): Promise<string[]> {
  const [bytes] = /^0+$/.test(blob) ? [] : await readBlobs(git, [blob]);
  return !bytes || bytes.includes(0) ? [] : (bytes.toString().match(new RegExp(`${MARKER}.*`, "gm")) ?? []);
}

/** The files whose marker lines differ between two trees, with their blobs. Renames are followed. */
async function markerChanges(git: Git, from: string, to: string): Promise<Map<string, { old: string; now: string }>> {
  const args = ["diff-tree", "-r", "-z", "-M", "--text", "--no-textconv", "--ignore-submodules", `-G${MARKER}`];
  const records = await git.records([...args, from, to]);
  const changes = new Map<string, { old: string; now: string }>();
  for (let index = 0; index < records.length; index++) {
    const [, , old = "", now = "", status = ""] = records[index]?.split(" ") ?? [];
    index += status.startsWith("R") ? 2 : 1;
    changes.set(records[index] ?? "", { old, now });
  }
  return changes;
}

/** The files of a tree that hold a conflict marker which none of its parents had committed. */
export async function newConflictMarkers(git: Git, tree: string, parents: readonly string[]): Promise<string[]> {
  const sides = await Promise.all(parents.map((parent) => markerChanges(git, parent, tree)));
  const paths: string[] = [];
  for (const [path, { now }] of sides[0] ?? []) {
    const before = sides.flatMap((side) => side.get(path)?.old ?? []);
    if (before.length < sides.length) continue;
    const known = (await Promise.all(before.map((blob) => markersIn(git, blob)))).flat();
    const found = await markersIn(git, now);
    if ([...new Set(found)].some((line) => count(found, line) > count(known, line))) paths.push(path);
  }
  return paths;
}
