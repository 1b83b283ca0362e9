import type { Dismiss, Git } from "../git.ts";
import { PATIENT } from "../history/history.ts";

/** The tip of each local branch that a pattern of `git for-each-ref` names. */
export async function branchTips(git: Git, patterns: readonly string[]): Promise<Map<string, string>> {
  const refs = patterns.map((pattern) => `refs/heads/${pattern}`);
  const lines = (await git.run(["for-each-ref", "--format=%(refname:lstrip=2) %(objectname)", ...refs])).split("\n");
  return new Map(lines.filter(Boolean).map((line) => line.split(" ") as [string, string]));
}

/** Those of them that have a commit. */
export async function branchesHolding(git: Git, commit: string, patterns: readonly string[]): Promise<string[]> {
  const refs = patterns.map((pattern) => `refs/heads/${pattern}`);
  return (await git.run(["for-each-ref", "--format=%(refname:lstrip=2)", `--contains=${commit}`, ...refs])).split("\n");
}

/** Fails if the branch exists. Sets no upstream, so it writes no shared config. */
export async function createBranch(git: Git, branch: string, commit: string): Promise<void> {
  await git.run(["update-ref", "-m", "slipway: start", `refs/heads/${branch}`, commit, ""], { config: PATIENT });
}

const DELETE_BRANCH = ["update-ref", "--stdin", "-z"];

/** Starts the git of the next `deleteBranchAt` now. */
export const prepareBranchDeletion = (git: Git): Dismiss => git.standBy(DELETE_BRANCH, { config: PATIENT });

/** Leaves a branch that is no longer at `tip`. */
export async function deleteBranchAt(git: Git, branch: string, tip: string): Promise<void> {
  await git.attempt(DELETE_BRANCH, { input: `delete refs/heads/${branch}\0${tip}\0`, config: PATIENT });
}

/** Whether a branch is a symbolic ref, here or on the remote. Git deletes the branch behind one. */
export async function isAlias(git: Git, remote: string, branch: string): Promise<boolean> {
  const ref = `refs/heads/${branch}`;
  const [here, there] = await Promise.all([
    git.attempt(["symbolic-ref", "--quiet", ref]),
    git.run(["ls-remote", "--symref", "--", remote, ref], { config: { "protocol.version": "2" } }),
  ]);
  return here.status === 0 || /^ref: /m.test(there);
}
