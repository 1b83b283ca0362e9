import { join } from "node:path";
import { listFolder, readText } from "../../host/files/files.ts";
import { gitDirOf, type Worktree } from "../checkout/worktrees.ts";
import type { Git } from "../git.ts";
import { updateRefs } from "../history/history.ts";
import { writeCommit } from "../objects/commits.ts";

const OBJECT_ID = /\b(?!0+\b)(?:[0-9a-f]{64}|[0-9a-f]{40})\b/g;

/** The files of a worktree's git dir that can be the last to name a commit. */
const NAMING_FILES = [
  "logs/HEAD",
  "ORIG_HEAD",
  "MERGE_HEAD",
  "MERGE_AUTOSTASH",
  "CHERRY_PICK_HEAD",
  "REBASE_HEAD",
].concat(
  ["rebase-merge", "rebase-apply"].flatMap((folder) =>
    ["orig-head", "onto", "autostash"].map((name) => `${folder}/${name}`),
  ),
);

function namedCommits(worktree: Worktree, branch: string): string[] {
  const gitDir = gitDirOf(worktree);
  const own = listFolder(join(gitDir, "refs/worktree")).map((name) => `refs/worktree/${name}`);
  const files = [...NAMING_FILES, ...own].map((name) => join(gitDir, name));
  return [...files, join(worktree.commonDir, "logs/refs/heads", branch)].flatMap(
    (file) => readText(file)?.replace(/\t.*/g, "").match(OBJECT_ID) ?? [],
  );
}

async function commitsOutside(git: Git, commits: readonly string[], head: string | null): Promise<string[]> {
  const wanted = new Set(commits.filter((commit) => commit !== head));
  if (wanted.size === 0) return [];
  const input = `${[...wanted, ...(head ? [`^${head}`] : [])].join("\n")}\n`;
  return (await git.run(["rev-list", "--ignore-missing", "--stdin"], { input }))
    .split("\n")
    .filter((id) => wanted.has(id));
}

async function stagedBlobs(git: Git, head: string | null): Promise<string[]> {
  const args = head
    ? ["diff-index", "--cached", "-z", "--no-renames", "--ita-invisible-in-index", head]
    : ["ls-files", "-s", "-z"];
  const entry = head ? /^:\d+ 1[02]\d+ \w+ (\w+) / : /^1[02]\d+ (\w+) /;
  const records = (await git.records(args)).filter((_, index) => !head || index % 2 === 0);
  return [...new Set(records.flatMap((record) => entry.exec(record)?.[1] ?? []))];
}

export interface PinRequest {
  prefix: string;
  worktree: Worktree;
  head: string | null;
  branch: string;
  branchTip: string | null;
  /** A scan has just found nothing staged, so the index need not be read again. */
  isClean?: boolean;
}

/**
 * Saves from `git gc` all that only a worktree's git dir and its branch hold. `<prefix>/rest` is one commit whose
 * parents are the commits that HEAD does not reach, and whose tree holds the staged blobs.
 */
export async function pinWorktree(git: Git, request: PinRequest): Promise<void> {
  const { prefix, worktree, head, branch, branchTip, isClean } = request;
  const [parents, blobs] = await Promise.all([
    commitsOutside(git, [...namedCommits(worktree, branch), ...(branchTip ? [branchTip] : [])], head),
    !isClean && readText(join(gitDirOf(worktree), "HEAD"))
      ? stagedBlobs(git.at({ gitDir: gitDirOf(worktree) }), head)
      : [],
  ]);
  const refs: Record<string, string> = head ? { [`${prefix}/head`]: head } : {};
  if (parents.length + blobs.length > 0) {
    const input = blobs.map((id) => `100644 blob ${id}\t${id}\n`).join("");
    const tree = await git.run(["mktree"], { input });
    refs[`${prefix}/rest`] = await writeCommit(git, { tree, parents, message: `Keep what ${branch} held` });
  }
  await updateRefs(git, refs);
}

export const unpin = (git: Git, prefix: string): Promise<void> =>
  updateRefs(git, { [`${prefix}/head`]: null, [`${prefix}/rest`]: null });

/** Where each ref under a prefix points, by the rest of its name. */
export async function refsBelow(git: Git, prefix: string): Promise<Map<string, string>> {
  const lines = (await git.run(["for-each-ref", "--format=%(refname) %(objectname)", prefix])).split("\n");
  return new Map(lines.filter(Boolean).map((line) => line.slice(prefix.length).split(" ") as [string, string]));
}
