import { lstatSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { unlessMissing } from "../../host/files/files.ts";
import { type Git, joinRecords } from "../git.ts";
import { CHECKOUT, gitDirOf, gitIn, type Worktree } from "./worktrees.ts";

/** A write that is cut off ends at a whole number of pages. */
const PAGE_BYTES = 4096;

/** Whether a file is missing, or is what git had written of it when it was killed. */
async function isUnwritten(git: Git, root: string, path: string): Promise<boolean> {
  const entry = unlessMissing(() => lstatSync(join(root, path)));
  if (!entry) return true;
  if (!entry.isFile() || entry.size % PAGE_BYTES !== 0) return false;
  const { bytes } = await git.expect(["cat-file", "--filters", `HEAD:${path}`], [0]);
  return bytes.subarray(0, entry.size).equals(readFileSync(join(root, path)));
}

/** Completes a checkout of HEAD that wrote no index. Someone may have edited its files since, and those stay. */
export async function completeCheckout(outside: Git, worktree: Worktree): Promise<void> {
  const git = gitIn(outside, worktree, CHECKOUT);
  const draft = join(gitDirOf(worktree), "slipway-index");
  const env = { GIT_INDEX_FILE: draft };
  rmSync(`${draft}.lock`, { force: true });
  await git.run(["read-tree", "HEAD"], { env });
  await git.run(["update-index", "-q", "--refresh"], { env });
  const unwritten: string[] = [];
  for (const path of await git.records(["diff-files", "-z", "--name-only"], { env }))
    if (await isUnwritten(git, worktree.path, path)) unwritten.push(path);
  await git.run(["checkout-index", "--force", "--index", "-z", "--stdin"], { env, input: joinRecords(unwritten) });
  renameSync(draft, join(gitDirOf(worktree), "index"));
}
