// Work that reached the target with no record here: squashed or rebased on a forge, or landed from another machine.

import type { Git } from "../../git/git.ts";
import type { GraphCommit } from "../../git/history/graph.ts";
import { PATCHES_COMPARED, patchesIn, patchIds } from "../../git/objects/patch-ids.ts";

/**
 * The last of some commits up to which the target has them as one patch, or each of them as one. `commits` has
 * children first. With `paths`, only the target's commits that change one of those are compared.
 */
export async function lastPatchLanded(
  git: Git,
  commits: readonly GraphCommit[],
  tip: string,
  paths?: readonly string[],
): Promise<string | undefined> {
  const byId = new Map(commits.map((commit) => [commit.id, commit]));
  const line: GraphCommit[] = [];
  for (let commit = commits[0]; commit; commit = byId.get(commit.parents[0] ?? "")) line.unshift(commit);
  const [head, start] = [commits[0]?.id, line[0]?.parents[0]];
  if (!head || !start) return undefined;
  const landed = await patchesIn(git, tip, head, paths);
  if (landed.size === 0) return undefined;
  let from = start;
  const wholes = line.map(({ id, parents: [, merged] }) => {
    if (merged && !byId.has(merged)) from = merged;
    return { id, from };
  });
  const [whole, each] = await Promise.all([
    patchIds(git, wholes.slice(-PATCHES_COMPARED)),
    patchIds(git, line.slice(0, PATCHES_COMPARED)),
  ]);
  // A merge commit can hold changes of its own, and has no patch id. An empty commit has no patch to look for.
  const unmatched = line.findIndex(
    ({ id, parents }, index) =>
      index >= PATCHES_COMPARED || parents.length > 1 || (each.has(id) && !landed.has(each.get(id) ?? "")),
  );
  const matched = line.slice(0, unmatched < 0 ? undefined : unmatched);
  const oneByOne = matched.some(({ id }) => each.has(id)) ? matched.at(-1) : undefined;
  return line.findLast((commit) => commit === oneByOne || landed.has(whole.get(commit.id) ?? ""))?.id;
}
