// A kept folder loses only the files whose very bytes are a blob of its pinned HEAD. The list is written first.
import { chmodSync, lstatSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { Git } from "../../git/git.ts";
import { hashFiles, presentBlobs, readBlobs } from "../../git/objects/blobs.ts";
import { listTree } from "../../git/objects/trees.ts";
import { makeFolder, readText, realPath, unlessMissing, writeAtomically } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import type { Kept } from "../../store/repositories/kept.ts";
import { keptFolder } from "./kept.ts";

interface Dropped {
  readonly path: string;
  readonly id: string;
  readonly mode: number;
  readonly size: number;
  /** When it last changed, as seen before it was hashed. */
  readonly ctimeMs: number;
}

/** Blobs come back through memory, so a batch is bounded and a larger file stays where it is. */
const BATCH_BYTES = 64 * 1024 * 1024;
const BATCH_FILES = 1000;

const listFile = (host: Host, kept: Kept): string => join(keptFolder(host, kept.workspace), "dropped.json");

const readList = (host: Host, kept: Kept): Dropped[] => JSON.parse(readText(listFile(host, kept)) ?? "[]") as Dropped[];

function* batches(files: readonly Dropped[]): Generator<Dropped[]> {
  let [batch, bytes]: [Dropped[], number] = [[], 0];
  for (const file of files) {
    batch.push(file);
    bytes += file.size;
    if (bytes < BATCH_BYTES && batch.length < BATCH_FILES) continue;
    yield batch;
    [batch, bytes] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** A folder that was replaced by a link leads out of the kept folder, to files that are not ours to delete. */
function plainFile(root: string, path: string, id: string): Dropped[] {
  const file = join(root, path);
  const entry = unlessMissing(() => lstatSync(file));
  if (!entry?.isFile() || entry.size > BATCH_BYTES || !(entry.mode & 0o400) || /[\r\n]/.test(file)) return [];
  const { mode, size, ctimeMs } = entry;
  return realPath(dirname(file)) === dirname(file) ? [{ path, id, mode: mode & 0o7777, size, ctimeMs }] : [];
}

export async function slim(host: Host, git: Git, kept: Kept, signal: AbortSignal): Promise<void> {
  if (!kept.head) return;
  const root = join(realPath(dirname(kept.files)), basename(kept.files));
  const tracked = (await listTree(git, kept.head)).flatMap(({ path, id }) => plainFile(root, path, id));
  const same: Dropped[] = [];
  for (const batch of batches(tracked)) {
    if (signal.aborted) return;
    const [ids, present] = await Promise.all([
      hashFiles(
        git,
        batch.map(({ path }) => join(root, path)),
      ),
      presentBlobs(
        git,
        batch.map(({ id }) => id),
      ),
    ]);
    same.push(...batch.filter(({ id }, index) => id === ids[index] && present.has(id)));
  }
  // An earlier pass may have been cut off after deleting some, and those must stay on the list.
  const earlier = readList(host, kept).filter(({ path }) => !unlessMissing(() => lstatSync(join(root, path))));
  writeAtomically(listFile(host, kept), JSON.stringify([...earlier, ...same]));
  for (const batch of batches(same)) {
    if (signal.aborted) return;
    // The shell that ran `finish` is still in this folder, and may have written to a file since it was hashed.
    for (const { path, id, ctimeMs } of batch)
      if (plainFile(root, path, id)[0]?.ctimeMs === ctimeMs) rmSync(join(root, path), { force: true });
    await breathe();
  }
}

/** Writes back what `slim` deleted. Safe to repeat. */
export async function refill(host: Host, git: Git, kept: Kept): Promise<void> {
  const draft = join(kept.files, ".slipway-refill");
  const gone = readList(host, kept).filter(({ path }) => !unlessMissing(() => lstatSync(join(kept.files, path))));
  for (const batch of batches(gone)) {
    const blobs = await readBlobs(
      git,
      batch.map(({ id }) => id),
    );
    for (const [index, { path, mode }] of batch.entries()) {
      rmSync(draft, { force: true });
      writeFileSync(draft, blobs[index] as Buffer);
      chmodSync(draft, mode);
      makeFolder(dirname(join(kept.files, path)));
      renameSync(draft, join(kept.files, path));
    }
  }
  rmSync(listFile(host, kept), { force: true });
}
