// What a run learnt about the files that caches and earlier steps made.
import { createHash } from "node:crypto";
import { createReadStream, type Stats } from "node:fs";
import { pipeline } from "node:stream/promises";
import { parentOf } from "../../git/objects/tree-index.ts";
import { MODE } from "../../git/objects/trees.ts";
import { mapLimited } from "../../host/concurrency.ts";
import { errorCode } from "../../host/errors.ts";
import { digest } from "../../host/values/text.ts";
import type { ReadKind } from "../../store/queue/verdicts.ts";
import type { View } from "../layers/view.ts";

export type MadeRead = readonly [path: string, kind: ReadKind, fingerprint: string];

const AT_ONCE = 8;
const MOST_HASHES = 100_000;
/** Most checks read the same installed files, and those of a cache never change. */
const hashes = new Map<string, Promise<string>>();

async function hashFile(file: string | Buffer): Promise<string> {
  const hash = createHash("sha256");
  try {
    await pipeline(createReadStream(file), hash);
  } catch (error) {
    if (errorCode(error) === "EACCES") return "unreadable";
    hashes.clear();
    throw error;
  }
  return hash.digest("base64");
}

function contentOf(file: string | Buffer, { ino, ctimeMs }: Stats): Promise<string> {
  const key = `${file} ${ino} ${ctimeMs}`;
  const hash = hashes.get(key) ?? hashFile(file);
  if (hashes.size >= MOST_HASHES) hashes.clear();
  hashes.set(key, hash);
  return hash;
}

/** "" where the layers leave the tree's entry as it is, or its absence. */
function kindAt(view: View, path: string): string {
  const { stats } = view.made(path);
  const isHidden = view.made(path).hidesTree && view.index.entries.has(path.replace(/^place\//, ""));
  if (!stats) return isHidden ? "removed" : "";
  if (stats.isDirectory()) return view.tracked(path)?.mode === MODE.folder ? "" : isHidden ? "new folder" : "folder";
  return stats.isSymbolicLink() ? "link" : stats.isFile() ? "file" : "special";
}

async function fingerprint(view: View, path: string, kind: ReadKind): Promise<string> {
  const [found, { stats }] = [kindAt(view, path), view.made(path)];
  if (found === "link") return `link ${view.madeLink(path)}`;
  if (found === "file" && stats) return `${stats.mode & 0o777} ${await contentOf(view.source(path) ?? "", stats)}`;
  if (kind === "entry") return found;
  const inside: [string, string][] = [];
  for (const name of view.madeNames(path)) {
    const below = `${path}/${name}`;
    const each = kind === "below" ? await fingerprint(view, below, kind) : kindAt(view, below);
    if (each) inside.push([name, each]);
  }
  return inside.length > 0 ? `${found} ${digest(inside)}` : found;
}

/** A folder on the way to a path counts too: in its place, a link would lead the run elsewhere. */
export function madeReads(view: View, paths: ReadonlyMap<string, ReadKind>): Promise<MadeRead[]> {
  const all = new Map(paths);
  for (const path of all.keys()) if (parentOf(path) && !all.has(parentOf(path))) all.set(parentOf(path), "entry");
  return mapLimited([...all], AT_ONCE, async ([path, kind]) => [path, kind, await fingerprint(view, path, kind)]);
}

/** A path at which the run would now find something else. */
export async function madeDifference(view: View, reads: readonly MadeRead[]): Promise<string | undefined> {
  let found: string | undefined;
  await mapLimited(reads, AT_ONCE, async ([path, kind, seen]) => {
    if (found === undefined && (await fingerprint(view, path, kind)) !== seen) found ??= path;
  });
  return found;
}
