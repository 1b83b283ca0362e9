// How a workspace's head stands against its target.
import { rebuiltOn } from "../checks/regenerate/rules.ts";
import { type Graph, readGraph } from "../git/history/graph.ts";
import { countBehind } from "../git/history/work.ts";
import type { Binding } from "../rigs/binding.ts";
import type { Parent } from "../store/queue/lineage.ts";
import type { Workspace } from "../store/repositories/workspaces.ts";
import { examine, sampleOf } from "./own-work/examine.ts";
import { isEmpty, mergeOwnWork, type OwnWork } from "./own-work/own-work.ts";

/** What a workspace would bring to its target. */
export interface Pending {
  readonly workspace: Workspace;
  readonly tip: string;
  readonly own: OwnWork;
  readonly parents: readonly Parent[];
  /** The tip with the work merged in, as a tree or a commit. It has markers in `conflicts`. */
  readonly merged: string;
  readonly conflicts: readonly string[];
}

export interface Standing {
  /** The item that it is stacked on. */
  readonly parent: string | null;
  /** How many commits would land. */
  readonly ahead: number;
  readonly behind: number;
  /** The paths where its commits would conflict with the target. */
  readonly conflicts: readonly string[];
}

export const LEVEL: Standing = { ahead: 0, behind: 0, conflicts: [], parent: null };

export type Compare = (workspace: Workspace, head: string, tip: string) => Promise<Standing & { pending?: Pending }>;

/** For many workspaces. Those that have no commit yet mostly share their head, which is then read once. */
export function comparer(binding: Binding): Compare {
  const known = new Map<string, Promise<[behind: number, graph: Graph]>>();
  return async (workspace, head, tip) => {
    const key = `${head} ${tip}`;
    const read =
      known.get(key) ?? Promise.all([countBehind(binding.git, head, tip), readGraph(binding.git, head, tip)]);
    known.set(key, read);
    const [behind, graph] = await read;
    if (graph.size === 0) return { ...LEVEL, behind };
    const { work, own } = await examine(binding, sampleOf(workspace, head), tip, "included", graph);
    const parents = work.lineage.parents ?? [];
    const standing = { ahead: own.commits.length, behind, conflicts: [], parent: parents[0]?.item ?? null };
    if (isEmpty(own)) return standing;
    const merge =
      behind === 0 && own.isPlain ? undefined : await mergeOwnWork(binding, own, tip, rebuiltOn(binding, tip));
    const conflicts = merge?.kind === "conflict" ? merge.paths : [];
    return {
      ...standing,
      conflicts,
      pending: { workspace, tip, own, parents, merged: merge?.tree ?? head, conflicts },
    };
  };
}
