// Brings a merge that was worked out without a checkout into one, as `git merge` would leave it.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Git, type GitOptions, gitWords, joinRecords } from "../git.ts";
import { PATIENT } from "../history/history.ts";
import type { Conflict } from "../objects/merge.ts";
import { CHECKOUT } from "./worktrees.ts";

/** Takes the index and the files from HEAD to a tree, and keeps the edits of other files. Returns git's words if it stops. */
export async function switchFiles(git: Git, tree: string): Promise<string | undefined> {
  // `read-tree` takes a file that was only touched for an edited one.
  await git.attempt(["update-index", "-q", "--refresh"]);
  const config = { "checkout.workers": CHECKOUT["checkout.workers"] ?? "1" };
  const result = await git.attempt(["read-tree", "-m", "-u", "HEAD", tree], { config });
  return result.status === 0 ? undefined : gitWords(result);
}

/** `reason` goes into the reflog. */
export async function moveHead(git: Git, from: string, to: string, reason: string): Promise<void> {
  await git.run(["update-ref", "--stdin", "-m", reason], {
    input: `update HEAD ${to} ${from}\nupdate ORIG_HEAD ${from}\n`,
    config: PATIENT,
  });
}

/** Marks a merge with `other` as under way, so that `git commit` concludes it and `git merge --abort` undoes it. */
export function beginMerge(gitDir: string, other: string, message: string): void {
  writeFileSync(join(gitDir, "MERGE_MSG"), `${message}\n`);
  writeFileSync(join(gitDir, "MERGE_MODE"), "no-ff");
  writeFileSync(join(gitDir, "MERGE_HEAD"), `${other}\n`);
}

export async function markUnmerged(git: Git, { tree, paths, stages }: Conflict, options?: GitOptions): Promise<void> {
  const removals = paths.map((path) => `0 ${"0".repeat(tree.length)}\t${path}`);
  await git.run(["update-index", "-z", "--index-info"], { ...options, input: joinRecords([...removals, ...stages]) });
}

/** The paths that differ between HEAD and the index. */
export const stagedPaths = (git: Git): Promise<string[]> =>
  git.records(["diff-index", "--cached", "-z", "--name-only", "--no-renames", "HEAD"]);

/** The paths that a tree has and HEAD lacks. */
export const addedBy = (git: Git, tree: string): Promise<string[]> =>
  git.records(["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", "HEAD", tree]);
