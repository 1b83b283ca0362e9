// Which pairs of workspaces really conflict: each is merged into the target's tip, and the results with each other.
import { rebuiltOn } from "../../checks/regenerate/rules.ts";
import { type Merge, mergeCommits } from "../../git/objects/merge.ts";
import { mapLimited } from "../../host/concurrency.ts";
import type { Binding } from "../../rigs/binding.ts";
import { sampleOf } from "../own-work/examine.ts";
import { hasLanded } from "../own-work/landed.ts";
import { AT_ONCE, type Pair, type Side } from "./pairs.ts";

export interface Found {
  readonly pair: Pair;
  readonly paths: readonly string[];
}

const mergeOnto = (binding: Binding, ours: string, side: Side, shared: readonly string[] = []): Promise<Merge> =>
  mergeCommits(binding.git, {
    ours,
    theirs: side.merged,
    bases: [side.tip, ...shared],
    attributes: side.tip,
    rebuilt: rebuiltOn(binding, side.tip),
    scratch: binding.host.paths.scratch,
  });

/** The last unlanded commits that both are built on. A common parent counts even where they hold different versions. */
function sharedBases([one, other]: Pair): string[] {
  const ids = new Set(one.own.commits.map(({ id }) => id));
  const common = other.own.commits.filter(({ id }) => ids.has(id));
  const older = new Set(common.flatMap(({ parents }) => parents));
  const parents = other.parents.filter(
    ({ workspaceId, head }) => one.below.includes(workspaceId) && other.own.commits.some(({ id }) => id === head),
  );
  return [...common.map(({ id }) => id), ...parents.map(({ head }) => head)].filter((id) => !older.has(id));
}

async function conflictsOf(binding: Binding, pair: Pair): Promise<readonly string[]> {
  const [[one, other], shared] = [pair, sharedBases(pair)];
  const merge = await mergeOnto(binding, one.merged, other, shared);
  // Where what they share conflicts with the target, each has markers of its own for the same lines.
  const isInherited = (path: string): boolean =>
    shared.length > 0 && one.conflicts.includes(path) && other.conflicts.includes(path);
  if (merge.kind === "clean") return [];
  // Git moves a file out of a folder's way, to a name that ends in the id of a throwaway commit.
  return [
    ...new Set(merge.paths.filter((path) => !isInherited(path)).map((path) => path.replace(/~[0-9a-f]{40,64}$/, ""))),
  ];
}

/** Some that merge cleanly all together, found with one merge each. A stack could undo its own change, so it stays out. */
async function cleanTogether(binding: Binding, sides: readonly Side[]): Promise<Set<Side>> {
  const [members, trees, commits] = [new Set<Side>(), new Map<string, string>(), new Set<string>()];
  for (const side of sides) {
    const { workspace, own, conflicts, tip } = side;
    if (conflicts.length > 0 || own.commits.some(({ id }) => commits.has(id))) continue;
    const merge = await mergeOnto(binding, trees.get(workspace.target) ?? tip, side);
    if (merge.kind !== "clean") continue;
    members.add(side);
    trees.set(workspace.target, merge.tree);
    for (const { id } of own.commits) commits.add(id);
  }
  return members;
}

export async function conflictsAmong(binding: Binding, pairs: readonly Pair[]): Promise<Found[]> {
  const sides = [...new Set(pairs.flat())];
  // Work that was squashed on a forge, and changed again there, looks like a conflict with the target.
  const landed = await mapLimited(sides, AT_ONCE, async ({ workspace, own, tip, conflicts }) =>
    conflicts.length > 0 ? hasLanded(binding, sampleOf(workspace, own.head), tip) : false,
  );
  const unlanded = new Set(sides.filter((_, index) => !landed[index]));
  const clean = await cleanTogether(binding, pairs.length > 2 * sides.length ? sides : []);
  const open = pairs.filter(
    (pair) => pair.every((side) => unlanded.has(side)) && !pair.every((side) => clean.has(side)),
  );
  const merged = await mapLimited(open, AT_ONCE, async (pair) => ({ pair, paths: await conflictsOf(binding, pair) }));
  return merged.filter(({ paths }) => paths.length > 0);
}
