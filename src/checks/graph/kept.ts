// What is kept of a pass among the caches: its reads of made files, and its output. Without it, the check runs again.
import { existsSync, lstatSync, mkdirSync, readdirSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { fault } from "../../host/errors.ts";
import { makeFolder, uniqueName, unlessMissing } from "../../host/files/files.ts";
import type { Basis } from "../../store/queue/verdicts.ts";
import { type CacheRecord, filesIn, holdCache, passesIn, recordIn, shelved, targetFolder } from "../caches/shelf.ts";
import { applyLayer, byLinking, type Layer, onDisk, PARTS, type Roots, rootsIn } from "../layers/layer.ts";
import type { MadeRead } from "../reads/made.ts";
import type { TrialRequest } from "../trial-types.ts";

type Owner = Pick<TrialRequest, "binding" | "target">;

const shelfOf = ({ binding, target }: Owner): string => passesIn(targetFolder(binding, target));
const readsIn = (folder: string): string => join(folder, "reads.json.gz");

/** Every path of a layer, with its size on disk. */
function* contentsOf(roots: Partial<Roots>, folders: readonly string[] = PARTS): Generator<[string, number]> {
  for (const folder of folders)
    for (const name of readdirSync(onDisk(roots, folder), "latin1")) {
      const path = `${folder}/${name}`;
      const stats = lstatSync(onDisk(roots, path));
      yield [path, stats.isDirectory() ? 0 : Math.max(1, stats.blocks * 512)];
      if (stats.isDirectory()) yield* contentsOf(roots, [path]);
    }
}

export interface Keepsake {
  readonly reads: readonly MadeRead[] | undefined;
  readonly output: Layer | undefined;
}

/** `files` are the paths that the output writes or removes. */
export async function keep(owner: TrialRequest, scratch: string, { reads, output }: Keepsake) {
  const [name, draft] = [`pass-${uniqueName()}`, join(scratch, uniqueName())];
  mkdirSync(draft);
  const roots = output && rootsIn(filesIn(draft));
  if (roots) await applyLayer(output, roots, byLinking);
  const contents = roots ? [...contentsOf(roots)] : [];
  const removed = output?.removed ?? [];
  const hasOutput = contents.length + removed.length > 0;
  const packed = gzipSync(JSON.stringify(reads ?? null), { level: 1 });
  const bytes = contents.reduce((sum, [, size]) => sum + size, packed.length);
  const record: CacheRecord = { tree: owner.tree, paths: removed, whole: true, bytes, stamps: [] };
  const isKept = hasOutput || reads !== undefined;
  if (isKept) {
    writeFileSync(readsIn(draft), packed);
    writeFileSync(recordIn(draft), JSON.stringify(record));
    renameSync(draft, join(makeFolder(shelfOf(owner)), name));
  }
  const basis: Basis = { kept: isKept ? name : undefined, output: output && (hasOutput ? "kept" : "none") };
  return { basis, files: [...contents.flatMap(([path, size]) => (size > 0 ? [path] : [])), ...removed] };
}

export const hasOutput = (owner: Owner, { kept, output }: Basis): boolean =>
  output === "none" || (output === "kept" && existsSync(recordIn(join(shelfOf(owner), kept ?? ""))));

export function keptReads(owner: Owner, { kept }: Basis): MadeRead[] | undefined {
  const packed = kept && unlessMissing(() => readFileSync(readsIn(join(shelfOf(owner), kept))));
  return (packed && JSON.parse(gunzipSync(packed).toString())) ?? undefined;
}

/** Safe from eviction until it is released. */
export function holdOutput(owner: Owner, { kept = "" }: Basis): Layer & { release(): void } {
  const held = holdCache(owner.binding, shelved(shelfOf(owner), kept));
  if (!held) throw fault("run_lost", "The output of a needed check was evicted during the run.", "Try again.");
  return { roots: rootsIn(filesIn(held.folder)), removed: held.paths, release: held.release };
}
