// An overlap: two workspaces whose commits would conflict, whichever lands first.
import { resolveCommit } from "../../git/history/history.ts";
import { mapLimited } from "../../host/concurrency.ts";
import { ignore } from "../../host/debug.ts";
import type { Binding } from "../../rigs/binding.ts";
import { knownTip } from "../../rigs/canonical.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import { readHeads } from "../kept/keep.ts";
import { comparer, type Pending } from "../standing.ts";
import { conflictsAmong, type Found } from "./conflicts.ts";
import { AT_ONCE, pairsAmong, type Side, sidesOf } from "./pairs.ts";
import { rememberedConflicts } from "./remembered.ts";

export interface Overlap {
  /** The other workspace. */
  readonly item: string;
  readonly paths: readonly string[];
}

/** Each item's overlaps, the oldest workspace first. */
function byItem(found: readonly Found[]): Map<string, Overlap[]> {
  const both = found.flatMap(({ pair: [{ workspace: a }, { workspace: b }], paths }) => [
    { own: a, other: b, paths },
    { own: b, other: a, paths },
  ]);
  const overlaps = new Map(both.map(({ own }): [string, Overlap[]] => [own.item, []]));
  for (const { own, other, paths } of both.sort((a, b) => a.other.id - b.other.id))
    overlaps.get(own.item)?.push({ item: other.item, paths });
  return overlaps;
}

/** `all` is the pending work of a whole rig. */
export async function overlapsAmong(binding: Binding, all: readonly Pending[]): Promise<Map<string, Overlap[]>> {
  const pairs = all.length > 1 ? pairsAmong(await sidesOf(binding, all)) : [];
  return byItem(pairs.length > 0 ? await rememberedConflicts(binding, pairs) : []);
}

/** The overlaps of an item's head that its first parent did not have, or not in those paths. */
export async function newOverlaps(binding: Binding, item: string, head: string): Promise<Overlap[]> {
  const workspaces = workspacesOf(binding.host, binding.rig.id);
  const own = workspaces.find((workspace) => workspace.item === item);
  const rivals = workspaces.filter((other) => other !== own && other.target === own?.target);
  const tip = own && rivals.length > 0 && (await knownTip(binding, own.target));
  if (!tip) return [];
  const compare = comparer(binding);
  const standings = await mapLimited(rivals, AT_ONCE, (other) =>
    readHeads(binding, other)
      .then((heads) => (heads.head ? compare(other, heads.head, tip) : undefined))
      .catch(ignore("`list` names the problem of another workspace")),
  );
  const others = await sidesOf(
    binding,
    standings.flatMap((standing) => standing?.pending ?? []),
  );

  const overlapsAt = async (commit: string | undefined, among: readonly Side[]): Promise<Overlap[]> => {
    const pending = commit && among.length > 0 && (await compare(own, commit, tip)).pending;
    if (!pending) return [];
    const pairs = pairsAmong([...among, ...(await sidesOf(binding, [pending]))]);
    const ownPairs = pairs.filter((pair) => pair.some(({ workspace }) => workspace === own));
    return byItem(await conflictsAmong(binding, ownPairs)).get(item) ?? [];
  };
  const now = await overlapsAt(head, others);
  if (now.length === 0) return [];
  const met = others.filter(({ workspace }) => now.some((overlap) => overlap.item === workspace.item));
  const before = await overlapsAt(await resolveCommit(binding.git, `${head}^`), met);
  return now.flatMap((overlap) => {
    const old = new Set(before.find((each) => each.item === overlap.item)?.paths);
    const paths = overlap.paths.filter((path) => !old.has(path));
    return paths.length > 0 ? [{ item: overlap.item, paths }] : [];
  });
}
