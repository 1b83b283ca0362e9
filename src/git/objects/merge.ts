import { rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fault } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import { scratchPath } from "../../host/files/scratch.ts";
import { type Git, gitWords, type Overrides } from "../git.ts";
import { mergeBase } from "../history/history.ts";
import { writeCommit } from "./commits.ts";
import { type Edit, editTree } from "./edit-tree.ts";
import {
  changedByBoth,
  conflictsIn,
  type Dispute,
  type Draft,
  disputeAt,
  parseDraft,
  pathOfStage,
} from "./merge-draft.ts";
import type { Manifest } from "./merge-manifests.ts";
import { listTree, MODE, readBlob } from "./trees.ts";

export interface Conflict {
  readonly kind: "conflict";
  /** With markers in its files. */
  readonly tree: string;
  readonly paths: readonly string[];
  /** The versions of those paths, as `git ls-files --stage` prints them. */
  readonly stages: readonly string[];
}

/** A file that is yet to be rebuilt. The tree has git's merge of it or, after a `dispute`, our version. */
export interface Stale {
  readonly path: string;
  readonly dispute: Dispute | undefined;
}

export interface Clean {
  readonly kind: "clean";
  readonly tree: string;
  /** The manifests that were merged by key, which git alone would not do. */
  readonly byKey?: readonly string[];
  /** Only for a request with `rebuilt`. */
  readonly stale?: readonly Stale[];
}

export type Merge = Clean | Conflict;

export const stalePaths = ({ stale = [] }: Pick<Clean, "stale">): string[] => [
  ...new Set(stale.map(({ path }) => path)),
];

/** Picks, from the files that both sides changed, those that are rebuilt after the merge. */
export type Rebuilt = (paths: readonly string[]) => Promise<readonly string[]>;

export interface MergeRequest {
  /** Commits. With `bases`, a tree will do. */
  ours: string;
  theirs: string;
  /** The commits to compare both sides with, in place of their common ancestors. */
  bases?: readonly string[];
  /** The tree whose `.gitattributes` apply. By default, ours. */
  attributes?: string;
  /** A conflict in the content of these files is none. */
  rebuilt?: Rebuilt;
  /** A folder for temporary files. */
  scratch: string;
}

const isManifest = (path: string): boolean => basename(path) === "package.json";

async function writeAttributes(git: Git, commit: string, folder: string): Promise<boolean> {
  const files = (await listTree(git, commit)).filter(
    ({ path, mode }) =>
      basename(path) === ".gitattributes" &&
      mode !== MODE.link &&
      mode !== MODE.submodule &&
      !path.split("/").includes(".."),
  );
  for (const { path, id } of files) {
    writeFileSync(join(makeFolder(join(folder, dirname(path))), ".gitattributes"), await readBlob(git, id));
  }
  return files.length > 0;
}

/** `merge-tree --merge-base` needs git 2.40, and takes one base. Throwaway commits on the bases do the same. */
const onBases = (git: Git, side: string, parents: readonly string[], message: string): Promise<string> =>
  writeCommit(git, { tree: `${side}^{tree}`, parents, message });

/** `undefined` when two commits have one merge base, or several that share no history. */
async function commonBase(git: Git, sides: readonly string[], request: Omit<MergeRequest, "ours" | "theirs">) {
  const [first = "", ...others] = (await git.run(["merge-base", "--all", ...sides])).split("\n");
  let base = first;
  for (const other of others) {
    if (!(await mergeBase(git, base, other))) return undefined;
    const { tree } = await mergeCommits(git, { ...request, ours: base, theirs: other });
    base = await writeCommit(git, { tree, parents: [base, other], message: "Merge the bases" });
  }
  return others.length > 0 ? base : undefined;
}

/** A conflict keeps the markers in its `rebuilt` files too, since nothing is rebuilt then. */
async function conclude(
  git: Git,
  draft: Draft,
  manifests: readonly Manifest[],
  rebuilt: readonly string[],
): Promise<Merge> {
  const byKey = manifests.map(({ path }) => path);
  const edits = manifests.map(({ path, file }): Edit => [path, file]);
  const stages = [
    ...draft.stages.filter((stage) => !byKey.includes(pathOfStage(stage))),
    ...manifests.flatMap((manifest) => manifest.stages),
  ];
  const paths = [...new Set(stages.map(pathOfStage))];
  // No rule settles two values for one key.
  const stale = rebuilt.map((path) => ({ path, dispute: isManifest(path) ? undefined : disputeAt(draft, path) }));
  const reset = stale.flatMap(({ path, dispute }): Edit[] =>
    dispute ? [[path, { ...dispute.ours, mode: dispute.mode }]] : [],
  );
  const [isReset, settled] = [
    new Set(reset.map(([path]) => path)),
    new Set([...edits, ...reset].map(([path]) => path)),
  ];
  const isSettled =
    settled.size > 0 && conflictsIn(draft).every((note) => note.paths.every((path) => settled.has(path)));
  if ((draft.isClean || isSettled) && paths.every((path) => isReset.has(path)))
    return { kind: "clean", tree: await editTree(git, draft.tree, [...edits, ...reset]), byKey, stale };
  return { kind: "conflict", tree: await editTree(git, draft.tree, edits), paths, stages };
}

/**
 * Merges two commits without a checkout. Git reads attributes from the work tree it runs in, so it gets a folder
 * of its own: empty at first, then with the attributes if the content of any file had to be merged.
 */
export async function mergeCommits(git: Git, request: MergeRequest): Promise<Merge> {
  if (!("gitDir" in git.location)) throw new Error("A merge needs a named git dir.");
  const { ours, theirs, bases, attributes = ours, scratch } = request;
  const sides = bases
    ? await Promise.all([onBases(git, ours, bases, "Ours"), onBases(git, theirs, bases, "Theirs")])
    : [ours, theirs];
  const folder = makeFolder(scratchPath(scratch, "merge"));
  const inFolder = git.at({ gitDir: git.location.gitDir, workTree: folder });
  const merge = async (config?: Overrides): Promise<Draft> => {
    const args = ["merge-tree", "--write-tree", "-z", "--messages", ...sides];
    const result = await inFolder.attempt(args, { config, env: { GIT_INDEX_FILE: join(folder, ".git-no-index") } });
    const parsed = parseDraft(result.status, result.stdout);
    if (parsed) return parsed;
    const code = /unrelated histories/.test(result.stderr) ? "unrelated_history" : "git_failed";
    throw fault(code, `git merge-tree failed: ${gitWords(result)}`, "Run `slipway rig verify`.");
  };
  try {
    const first = await merge();
    if (first.isClean && changedByBoth(first).length === 0) return { kind: "clean", tree: first.tree };
    const draft = (await writeAttributes(git, attributes, folder)) ? await merge() : first;
    const both = changedByBoth(draft);
    const merging = {
      draft,
      unmerged: () => merge({ "merge.default": "binary" }),
      commonBase: () => commonBase(git, sides, { attributes, scratch }),
    };
    const manifests = both.some(isManifest)
      ? await (await import("./merge-manifests.ts")).mergeManifests(git, merging, both.filter(isManifest))
      : [];
    return await conclude(git, draft, manifests, both.length > 0 && request.rebuilt ? await request.rebuilt(both) : []);
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
