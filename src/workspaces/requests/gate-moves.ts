// A gate, on any machine, may have pushed to a request's branch. Its commits hold nobody's work.
import type { Git } from "../../git/git.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { readCommits } from "../../git/history/log.ts";
import { fetchCommit } from "../../git/remote/fetch.ts";

const MOST_MOVES = 20;

/** A branch's tip, and then each head that a gate made the one before from. An amended commit has another tree. */
export async function headsUnder(git: Git, remote: string, tip: string): Promise<string[]> {
  if (!(await resolveCommit(git, tip))) await fetchCommit(git, remote, tip);
  const heads = [tip];
  for (let head: string | undefined = tip; head && heads.length < MOST_MOVES && (await resolveCommit(git, head)); ) {
    const [commit] = await readCommits(git, [head]);
    const named = (name: string) => new RegExp(`^Slipway-${name}: ([0-9a-f]+)$`, "m").exec(commit?.trailers ?? "")?.[1];
    head = commit && named("Tested-Tree") === commit.tree ? named("Head") : undefined;
    if (head) heads.push(head);
  }
  return heads;
}
