import { availableParallelism } from "node:os";
import { isAbsolute } from "node:path";
import { readStatusOften } from "../git/checkout/status.ts";
import { gitDirOf, gitIn } from "../git/checkout/worktrees.ts";
import { type Graph, readGraph } from "../git/history/graph.ts";
import { countBehind } from "../git/history/work.ts";
import { mapLimited } from "../host/concurrency.ts";
import { explain } from "../host/errors.ts";
import { inQuotes } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { knownTip } from "../rigs/canonical.ts";
import { restorable } from "../store/repositories/kept.ts";
import { type Workspace, workspacesOf } from "../store/repositories/workspaces.ts";
import { problemWith, worktreeOf } from "./find.ts";
import { lastTip } from "./finish/obstacles.ts";
import { readHeads } from "./kept/keep.ts";
import { KEPT_FOR } from "./kept/kept.ts";
import { examine, sampleOf } from "./own-work/examine.ts";
import { isEmpty, mergeOwnWork } from "./own-work/own-work.ts";

interface Standing {
  /** The item that it is stacked on. */
  readonly parent: string | null;
  /** How many commits would land. */
  readonly ahead: number;
  readonly behind: number;
  /** The paths where its commits would conflict with the target, and those still unmerged. */
  readonly conflicts: readonly string[];
}

export interface ListedWorkspace
  extends Standing,
    Pick<Workspace, "item" | "path" | "branch" | "target" | "port" | "agent"> {
  readonly head: string | null;
  readonly dirty: boolean;
  /** What is wrong with it, and the way out. */
  readonly problem: string | null;
}

const LEVEL: Standing = { ahead: 0, behind: 0, conflicts: [], parent: null };

type Once = (head: string, tip: string) => Promise<{ readonly behind: number; readonly graph: Graph }>;

/** Workspaces that have no commit yet mostly share their head. */
function comparisons({ git }: Binding): Once {
  const known = new Map<string, ReturnType<Once>>();
  const compare: Once = async (head, tip) => {
    const [behind, graph] = await Promise.all([countBehind(git, head, tip), readGraph(git, head, tip)]);
    return { behind, graph };
  };
  return (head, tip) => {
    const comparison = known.get(`${head} ${tip}`) ?? compare(head, tip);
    known.set(`${head} ${tip}`, comparison);
    return comparison;
  };
}

async function standing(
  binding: Binding,
  workspace: Workspace,
  head: string,
  tip: string,
  compare: Once,
): Promise<Standing> {
  const { behind, graph } = await compare(head, tip);
  if (graph.size === 0) return { ...LEVEL, behind };
  const { work, own } = await examine(binding, sampleOf(workspace, head), tip, "included", graph);
  const merge = isEmpty(own) || (behind === 0 && own.isPlain) ? undefined : await mergeOwnWork(binding, own, tip);
  const conflicts = merge?.kind === "conflict" ? merge.paths : [];
  return { ahead: own.commits.length, behind, conflicts, parent: work.lineage.parents?.[0]?.item ?? null };
}

/** One broken workspace must not hide the others, so its failure becomes its `problem`. */
async function describe(
  binding: Binding,
  workspace: Workspace,
  tip: string | undefined,
  compare: Once,
): Promise<ListedWorkspace> {
  const { item, path, branch, target, port, agent } = workspace;
  const known = { item, path, branch, target, port, agent, head: null, dirty: false, ...LEVEL };
  const unfit = problemWith(binding, workspace);
  try {
    const worktree = worktreeOf(binding, workspace);
    const status = unfit ? undefined : await readStatusOften(gitIn(binding.git, worktree), gitDirOf(worktree));
    const head = status ? status.head : (await readHeads(binding, workspace)).head;
    const against = head && tip ? await standing(binding, workspace, head, tip, compare) : LEVEL;
    return {
      ...known,
      ...against,
      head: head ?? null,
      dirty: Boolean(status?.changed.length),
      conflicts: [...new Set([...against.conflicts, ...(status?.unmerged ?? [])])],
      problem: unfit ? `${unfit.message} ${unfit.hint}` : null,
    };
  } catch (error) {
    return { ...known, problem: `${inQuotes(item)} cannot be read: ${explain(error).message}` };
  }
}

/** A canonical on this machine is always asked for its tip; one over the network only with `fetch`. */
export async function listWorkspaces(binding: Binding, { fetch = false } = {}): Promise<ListedWorkspace[]> {
  const workspaces = workspacesOf(binding.host, binding.rig.id);
  const tipOf = fetch || isAbsolute(binding.rig.identity) ? lastTip : knownTip;
  const targets = [...new Set(workspaces.map(({ target }) => target))];
  const tips = new Map(
    await Promise.all(targets.map(async (target) => [target, await tipOf(binding, target)] as const)),
  );
  const compare = comparisons(binding);
  const items = new Map(workspaces.map(({ id, item }) => [id, item]));
  return mapLimited(workspaces, 2 * availableParallelism(), async (workspace) => {
    const listed = await describe(binding, workspace, tips.get(workspace.target), compare);
    return { ...listed, parent: listed.parent ?? items.get(workspace.parentId ?? 0) ?? null };
  });
}

export interface ListedKept {
  readonly id: number;
  readonly item: string;
  readonly path: string;
  readonly head: string | null;
  readonly keptUntil: string;
}

export const listKept = ({ host, rig }: Binding): ListedKept[] =>
  restorable(host, rig.id).map((kept) => ({
    id: kept.id,
    item: kept.item,
    path: kept.workspace.path,
    head: kept.head,
    keptUntil: new Date(kept.keptAt + KEPT_FOR).toISOString(),
  }));
