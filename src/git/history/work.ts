// Questions about one line of work against its target.
import type { Git } from "../git.ts";
import { parentsOf } from "../objects/read.ts";

/** How many commits of `tip` `head` lacks. */
export const countBehind = async (git: Git, head: string, tip: string): Promise<number> =>
  head === tip ? 0 : Number(await git.run(["rev-list", "--count", tip, `^${head}`]));

export const commitsBetween = async (git: Git, from: string, to: string): Promise<string[]> =>
  (await git.run(["rev-list", to, `^${from}`])).split("\n").filter(Boolean);

const DIFF = ["diff-tree", "-r", "-M", "--ignore-submodules=none"];

export async function patchBetween(git: Git, from: string, to: string, summary: boolean): Promise<Buffer> {
  const form = summary ? ["--stat"] : ["-p"];
  return (await git.expect([...DIFF, ...form, from, to], [0])).bytes;
}

/** At least the first `enoughBytes` of a patch. The rest, however large, is never read. */
export const patchStart = async (git: Git, from: string, to: string, enoughBytes: number): Promise<Buffer> =>
  (await git.expect([...DIFF, "-p", from, to], [0], { enoughBytes })).bytes;

/** The heads that a candidate merges into its base. Its own merge commits get new ids each time that it is formed. */
export async function submittedHeads(git: Git, commit: string, base: string): Promise<string> {
  if (commit === base) return "";
  const [first, merged] = (await parentsOf(git, commit)) ?? [];
  if (first === base) return merged ?? commit;
  const lines = (await git.run(["rev-list", "--first-parent", "--parents", commit, `^${base}`, "--"])).split("\n");
  return lines
    .map((line) => line.split(" "))
    .map(([own, , head]) => head ?? own)
    .join(" ");
}
