// Where git's merge of a package.json's lines is not good enough, its keys are merged.
import { isUtf8 } from "node:buffer";
import type { Git } from "../git.ts";
import { readBlobs } from "./blobs.ts";
import { type Draft, disputeAt, pathOfStage } from "./merge-draft.ts";
import { isSoundObject, mergeJson } from "./merge-json.ts";
import { treeEntries } from "./trees.ts";

export interface Manifest {
  readonly path: string;
  readonly file: { readonly mode: string; readonly id: string };
  /** Empty unless it is a conflict that git did not see. */
  readonly stages: readonly string[];
}

export interface Merging {
  readonly draft: Draft;
  /** The same merge, with each file that both sides changed left as a conflict. */
  unmerged(): Promise<Draft>;
  /** The merged bases, if there are several. Git's own merge of those has markers where their keys would merge. */
  commonBase(): Promise<string | undefined>;
}

/** Parsing holds up every queue, and takes many times a file's size in memory. */
const MOST_BYTES = 2 * 1024 * 1024;

/** A file that is too large or not UTF-8 reads as empty, which is no JSON. */
const readTexts = async (git: Git, ids: readonly string[]): Promise<string[]> =>
  (await readBlobs(git, ids)).map((bytes) => (bytes.length <= MOST_BYTES && isUtf8(bytes) ? bytes.toString() : ""));

/** Lines can merge cleanly into a file that has one key twice. */
async function unsoundAmong(git: Git, tree: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const files = await treeEntries(git, tree, paths);
  const texts = await readTexts(
    git,
    files.map(({ id }) => id),
  );
  return files.filter((_, index) => !isSoundObject(texts[index] ?? "")).map(({ path }) => path);
}

/** Of some manifests that both sides changed, those that are to differ from the draft. */
export async function mergeManifests(git: Git, merging: Merging, paths: readonly string[]): Promise<Manifest[]> {
  const { draft } = merging;
  const inConflict = new Set(draft.stages.map(pathOfStage));
  const unsound = await unsoundAmong(
    git,
    draft.tree,
    paths.filter((path) => !inConflict.has(path)),
  );
  const unmerged = unsound.length > 0 ? await merging.unmerged() : draft;
  const disputes = paths.flatMap((path) => {
    const isHidden = unsound.includes(path);
    const dispute = disputeAt(isHidden ? unmerged : draft, path);
    return dispute?.base && (isHidden || !dispute.isBinary) ? [{ ...dispute, base: dispute.base, path, isHidden }] : [];
  });
  const common = disputes.length > 0 && (await merging.commonBase());
  const bases = common ? await treeEntries(git, common, paths) : [];
  const manifests: Manifest[] = [];
  for (const { path, base, ours, theirs, mode, isHidden } of disputes) {
    const old = bases.find((entry) => entry.path === path) ?? base;
    const merged = mergeJson((await readTexts(git, [old.id, ours.id, theirs.id])) as [string, string, string]);
    if (!merged || (!merged.isClean && !isHidden)) continue;
    const id = await git.run(["hash-object", "-w", "--no-filters", "--stdin"], { input: merged.text });
    const stages = merged.isClean ? [] : unmerged.stages.filter((stage) => pathOfStage(stage) === path);
    manifests.push({ path, file: { mode, id }, stages });
  }
  return manifests;
}
