import type { ProgramResult } from "../../host/processes/subprocess.ts";
import type { Git } from "../git.ts";

/** Moves the checked-out branch and its files. Git stops before it would overwrite an untracked or ignored file. */
export function fastForward(git: Git, branch: string, commit: string): Promise<ProgramResult> {
  const flags = ["--quiet", "--ff-only", "--no-overwrite-ignore", "--no-autostash", "--no-verify-signatures"];
  return git.attempt(["merge", ...flags, commit], { config: { [`branch.${branch}.mergeOptions`]: "" } });
}

/** Moves the submodules that are checked out to their recorded commits. It forces nothing and adds none. */
export const followSubmodules = (git: Git): Promise<ProgramResult> =>
  git.attempt(["submodule", "update", "--recursive", "--checkout", "--progress"]);

/** Makes the index match a tree, and leaves the files alone. */
export async function stageTree(git: Git, tree: string): Promise<void> {
  await git.run(["read-tree", "--reset", tree]);
}
