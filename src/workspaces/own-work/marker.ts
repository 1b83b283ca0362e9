// A restack that meets a conflict is left as a merge, so that nothing is lost while someone resolves it. Its other side
// is a marker: a commit with the new base as its first parent and tree, whose further parents are what the work leaves.

import type { Git } from "../../git/git.ts";
import { type Graph, type GraphCommit, reachable } from "../../git/history/graph.ts";
import { writeCommit } from "../../git/objects/commits.ts";

const SUBJECT = "Merge a new base into the work, in place of the commits that it was on";

export const writeMarker = (git: Git, base: string, left: readonly string[]): Promise<string> =>
  writeCommit(git, { tree: `${base}^{tree}`, parents: [base, ...left], message: SUBJECT });

const markersIn = (graph: Graph): GraphCommit[] =>
  [...graph.values()].filter(({ subject, parents }) => subject === SUBJECT && parents.length > 1);

/** The commits that the work still descends from, though it no longer has their changes. */
export function leftBehind(graph: Graph): Set<string> {
  return new Set(
    markersIn(graph).flatMap(({ parents: [base = "", ...left] }) => {
      const kept = reachable(graph, [base]);
      return [...left, ...reachable(graph, left)].filter((id) => !kept.has(id));
    }),
  );
}

/**
 * The markers that are bases too. A parent may still hold what the work has left for a new base. Only the marker tells
 * git that those commits are settled, so that their changes do not come back into the merge of the bases.
 */
export function markersAmong(graph: Graph, bases: readonly string[]): string[] {
  const markers = markersIn(graph).filter(({ parents: [base = ""] }) => bases.includes(base));
  const held = reachable(graph, markers.length > 0 ? bases : []);
  return markers
    .filter(({ id, parents: [, ...left] }) => !held.has(id) && left.some((commit) => held.has(commit)))
    .map(({ id }) => id);
}
