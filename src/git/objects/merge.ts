import { rmSync, writeFileSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { fault } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import { scratchPath } from "../../host/files/scratch.ts";
import { type Git, gitWords, splitRecords } from "../git.ts";
import { writeCommit } from "./commits.ts";
import { listTree, MODE, readBlob } from "./trees.ts";

export interface Conflict {
  readonly kind: "conflict";
  /** With markers in its files. */
  readonly tree: string;
  readonly paths: readonly string[];
  /** The versions of those paths, as `git ls-files --stage` prints them. */
  readonly stages: readonly string[];
}

export type Merge = { readonly kind: "clean"; readonly tree: string } | Conflict;

export interface MergeRequest {
  /** Commits. With `bases`, a tree will do. */
  ours: string;
  theirs: string;
  /** The commits to compare both sides with, in place of their common ancestors. */
  bases?: readonly string[];
  /** The tree whose `.gitattributes` apply. By default, ours. */
  attributes?: string;
  /** A folder for temporary files. */
  scratch: string;
}

/** `undefined` when no tree was printed: exit status 1 alone is also how git reports a bad ref. */
function parseMerge(status: number | null, output: string): (Merge & { mergedContent: boolean }) | undefined {
  const [tree = "", ...rest] = splitRecords(output);
  if (!/^[0-9a-f]{40,64}$/.test(tree) || (status !== 0 && status !== 1)) return undefined;
  if (status === 0) return { kind: "clean", tree, mergedContent: rest.includes("Auto-merging") };
  const stages = rest.includes("") ? rest.slice(0, rest.indexOf("")) : rest;
  const paths = [...new Set(stages.map((stage) => stage.slice(stage.indexOf("\t") + 1)))];
  return { kind: "conflict", tree, paths, stages, mergedContent: true };
}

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
  const merge = async (): Promise<Merge & { mergedContent: boolean }> => {
    const args = ["merge-tree", "--write-tree", "-z", "--messages", ...sides];
    const result = await inFolder.attempt(args, { env: { GIT_INDEX_FILE: join(folder, ".git-no-index") } });
    const parsed = parseMerge(result.status, result.stdout);
    if (parsed) return parsed;
    const code = /unrelated histories/.test(result.stderr) ? "unrelated_history" : "git_failed";
    throw fault(code, `git merge-tree failed: ${gitWords(result)}`, "Run `slipway rig verify`.");
  };
  try {
    const first = await merge();
    return first.mergedContent && (await writeAttributes(git, attributes, folder)) ? await merge() : first;
  } finally {
    rmSync(folder, { recursive: true, force: true });
  }
}
