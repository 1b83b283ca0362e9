// A restack that meets a conflict is left as a merge, so that nothing is lost while someone resolves it. Its other side
// is a marker: a commit with the new base as its first parent and tree, whose further parents are what the work leaves.

import type { Git } from "../../git/git.ts";
import { type Graph, reachable } from "../../git/history/graph.ts";
import { writeCommit } from "../../git/objects/commits.ts";

const SUBJECT = "Merge a new base into the work, in place of the commits that it was on";

export const writeMarker = (git: Git, base: string, left: readonly string[]): Promise<string> =>
  writeCommit(git, { tree: `${base}^{tree}`, parents: [base, ...left], message: SUBJECT });

/** The commits that the work still descends from, though it no longer has their changes. */
export function leftBehind(graph: Graph): Set<string> {
  const markers = [...graph.values()].filter(({ subject, parents }) => subject === SUBJECT && parents.length > 1);
  return new Set(
    markers.flatMap(({ parents: [base = "", ...left] }) => {
      const kept = reachable(graph, [base]);
      return [...left, ...reachable(graph, left)].filter((id) => !kept.has(id));
    }),
  );
}
