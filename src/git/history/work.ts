// Questions about one line of work against its target.
import type { Git } from "../git.ts";

/** How many commits of `tip` `head` lacks. */
export const countBehind = async (git: Git, head: string, tip: string): Promise<number> =>
  head === tip ? 0 : Number(await git.run(["rev-list", "--count", tip, `^${head}`]));

export const commitsBetween = async (git: Git, from: string, to: string): Promise<string[]> =>
  (await git.run(["rev-list", to, `^${from}`])).split("\n").filter(Boolean);

export async function patchBetween(git: Git, from: string, to: string, summary: boolean): Promise<Buffer> {
  const form = summary ? ["--stat"] : ["-p"];
  return (await git.expect(["diff-tree", "-r", "-M", "--ignore-submodules=none", ...form, from, to], [0])).bytes;
}
