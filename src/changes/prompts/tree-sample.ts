// A sample of a repository's paths in which no folder crowds out the rest.
import { clip, oneLine } from "../../host/values/text.ts";
import { foldersAbove } from "./folders.ts";
import { bullet, type Repository, section } from "./parts.ts";
import type { Elastic } from "./share.ts";

const HEADING = "Files in the repository";
const REST_BYTES = 300;

function inTurns(queues: readonly (readonly string[])[]): string[] {
  const order: string[] = [];
  for (let turn = 0, left = queues; left.length > 0; turn++) {
    left = left.filter(({ length }) => length > turn);
    for (const queue of left) order.push(queue[turn] as string);
  }
  return order;
}

/** By the next folder of each path from the position `from`, with its slash. A file there is under "". */
function byFolder(paths: readonly string[], from: number): Map<string, string[]> {
  const groups = new Map<string, string[]>([["", []]]);
  for (const path of paths) {
    const folder = path.slice(from, Math.max(from, path.indexOf("/", from) + 1));
    if (!groups.get(folder)?.push(path)) groups.set(folder, [path]);
  }
  return groups;
}

/** At every depth, a folder's own files and each of its folders take turns. */
const fairOrder = (paths: readonly string[], from = 0): string[] =>
  inTurns([...byFolder(paths, from)].map(([name, inside]) => (name ? fairOrder(inside, from + name.length) : inside)));

function describeRest(rest: readonly string[]): string {
  const counts = [...byFolder(rest, 0)]
    .filter(([, inside]) => inside.length > 0)
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, { length }]) => `${length} in ${oneLine(name) || "the root"}`);
  return clip(`(${rest.length} more not shown) Of those, ${counts.join(", ")}`, REST_BYTES);
}

/** The root's files, the folders that the work names and all the others take turns. */
export function treeSample({ files, named = [] }: Repository, mostPaths = Infinity): Elastic["write"] {
  const wanted = new Set(named);
  const [root, near, far]: [string[], string[], string[]] = [[], [], []];
  for (const path of files) {
    const above = foldersAbove(path);
    (above.length === 0 ? root : above.some((folder) => wanted.has(folder)) ? near : far).push(path);
  }
  const order = inTurns([root, fairOrder(near), fairOrder(far)]);
  function countWithin(bytes: number): number {
    let left = bytes - section(HEADING, "").length;
    const end = order.findIndex((path, at) => {
      left -= Buffer.byteLength(bullet(path)) + 1;
      return left < 0 || at === mostPaths;
    });
    return end < 0 ? order.length : end;
  }
  return (bytes) => {
    const count = countWithin(bytes) === order.length ? order.length : countWithin(bytes - REST_BYTES);
    const shown = new Set(order.slice(0, count));
    const lines = [...new Set([...root, ...files].filter((path) => shown.has(path)))].map(bullet);
    if (count < order.length) lines.push(describeRest(order.slice(count)));
    return section(HEADING, lines.join("\n") || "(none)");
  };
}
