import type { Git } from "../git.ts";

/** The heads that a candidate merges into its base. Its own merge commits get new ids each time that it is formed. */
export async function submittedHeads(git: Git, commit: string, base: string): Promise<string> {
  if (commit === base) return "";
  const lines = (await git.run(["rev-list", "--first-parent", "--parents", commit, `^${base}`, "--"])).split("\n");
  return lines
    .map((line) => line.split(" "))
    .map(([own, , head]) => head ?? own)
    .join(" ");
}
