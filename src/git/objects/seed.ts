import type { Git } from "../git.ts";
import { writeCommit } from "./commits.ts";

export async function createBare(git: Git, folder: string, branch: string): Promise<void> {
  const flags = ["--quiet", "--bare", "--template=", "--object-format=sha1", `--initial-branch=${branch}`];
  await git.run(["init", ...flags, "--", folder]);
}

/** Writes a commit with no parent and one file, and moves no ref. The same input gives the same commit. */
export async function writeRootCommit(
  git: Git,
  { path, content, message, time }: { path: string; content: string; message: string; time: number },
): Promise<string> {
  const blob = await git.run(["hash-object", "-w", "--no-filters", "--stdin"], { input: content });
  const tree = await git.run(["mktree"], { input: `100644 blob ${blob}\t${path}\n` });
  return writeCommit(git, { tree, parents: [], message, date: `@${Math.floor(time / 1000)} +0000` });
}
