import type { Git } from "../git.ts";

/** Where each ref under a prefix points, by the rest of its name. */
export async function refsBelow(git: Git, prefix: string): Promise<Map<string, string>> {
  const lines = (await git.run(["for-each-ref", "--format=%(refname) %(objectname)", prefix])).split("\n");
  return new Map(lines.filter(Boolean).map((line) => line.slice(prefix.length).split(" ") as [string, string]));
}
