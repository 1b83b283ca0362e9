// The pairs of workspaces that could conflict, by their paths alone. Only these are worth a merge.
import { availableParallelism } from "node:os";
import { changesBetween } from "../../git/objects/changes.ts";
import { treeEntries } from "../../git/objects/trees.ts";
import { mapLimited } from "../../host/concurrency.ts";
import type { Binding } from "../../rigs/binding.ts";
import { workspacesOf } from "../../store/repositories/workspaces.ts";
import type { Pending } from "../standing.ts";

export interface Side extends Pending {
  /** The ids of the workspaces that it is stacked on, at any depth. */
  readonly below: readonly number[];
  /** The files that it changes, and the folders that it may have renamed. */
  readonly paths: readonly string[];
}

/** The older workspace first. */
export type Pair = readonly [Side, Side];

export const AT_ONCE = 2 * availableParallelism();

const foldersOf = (path: string): string[] => [...path.matchAll(/\//g)].map(({ index }) => path.slice(0, index));

/** A new file in a folder that the other side renamed is a conflict to git, though they share no file. */
async function pathsOf({ git }: Binding, { tip, merged }: Pending): Promise<string[]> {
  const changes = await changesBetween(git, tip, merged);
  const deleted = changes.some(({ oldId }) => !oldId) ? changes.filter(({ modes }) => Number(modes[1]) === 0) : [];
  const folders = [...new Set(deleted.flatMap(({ path }) => foldersOf(path)))];
  const left = new Set((await treeEntries(git, merged, folders)).map(({ path }) => path));
  return [...changes.map(({ path }) => path), ...folders.filter((folder) => !left.has(folder))];
}

export async function sidesOf(binding: Binding, all: readonly Pending[]): Promise<Side[]> {
  const parentIds = new Map(workspacesOf(binding.host, binding.rig.id).map(({ id, parentId }) => [id, parentId]));
  return mapLimited(all, AT_ONCE, async (pending) => {
    const line = new Set([pending.workspace.id, ...pending.parents.map(({ workspaceId }) => workspaceId)]);
    for (const id of line) line.add(parentIds.get(id) ?? id);
    return { ...pending, below: [...line].slice(1), paths: await pathsOf(binding, pending) };
  });
}

const areRivals = (one: Side, other: Side): boolean =>
  one.workspace.target === other.workspace.target &&
  !one.below.includes(other.workspace.id) &&
  !other.below.includes(one.workspace.id);

/** Those that change one path, or where a path of one is a folder of the other. */
export function pairsAmong(sides: readonly Side[]): Pair[] {
  const byPath = new Map<string, Side[]>();
  for (const side of sides) for (const path of side.paths) byPath.get(path)?.push(side) ?? byPath.set(path, [side]);
  const pairs = new Map<string, Pair>();
  for (const side of sides) {
    const reach = new Set(side.paths.flatMap((path) => [path, ...foldersOf(path)]));
    for (const other of new Set([...reach].flatMap((path) => byPath.get(path) ?? []))) {
      if (other === side || !areRivals(side, other)) continue;
      const pair: Pair = side.workspace.id < other.workspace.id ? [side, other] : [other, side];
      pairs.set(`${pair[0].workspace.id} ${pair[1].workspace.id}`, pair);
    }
  }
  return [...pairs.values()];
}
