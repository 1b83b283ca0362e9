import { availableParallelism } from "node:os";
import { isAbsolute } from "node:path";
import { readStatusOften } from "../git/checkout/status.ts";
import { gitDirOf, gitIn } from "../git/checkout/worktrees.ts";
import { mapLimited } from "../host/concurrency.ts";
import { explain } from "../host/errors.ts";
import { inQuotes } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { knownTip } from "../rigs/canonical.ts";
import { lastSubmissionOf, type Submission } from "../store/queue/submissions.ts";
import { restorable } from "../store/repositories/kept.ts";
import { type Workspace, workspacesOf } from "../store/repositories/workspaces.ts";
import { problemWith, worktreeOf } from "./find.ts";
import { lastTip } from "./finish/obstacles.ts";
import { readHeads } from "./kept/keep.ts";
import { KEPT_FOR } from "./kept/kept.ts";
import { type Overlap, overlapsAmong } from "./overlaps/overlaps.ts";
import { type Compare, comparer, LEVEL, type Pending, type Standing } from "./standing.ts";

export interface ListedWorkspace
  extends Standing,
    Pick<Workspace, "item" | "path" | "branch" | "target" | "port" | "agent"> {
  readonly head: string | null;
  readonly dirty: boolean;
  /** The paths where its commits would conflict with the target, and those still unmerged. */
  readonly conflicts: readonly string[];
  /** What is wrong with it, and the way out. */
  readonly problem: string | null;
  /** Its last `land` or `check`. */
  readonly submission: Pick<Submission, "id" | "state"> | null;
  /** Absent when they were not asked for, or git failed. */
  readonly overlaps?: readonly Overlap[];
}

type Described = Omit<ListedWorkspace, "submission" | "overlaps"> & { readonly pending?: Pending };

/** One broken workspace must not hide the others, so its failure becomes its `problem`. */
async function describe(
  binding: Binding,
  workspace: Workspace,
  tip: string | undefined,
  compare: Compare,
): Promise<Described> {
  const { item, path, branch, target, port, agent } = workspace;
  const known = { item, path, branch, target, port, agent, head: null, dirty: false, ...LEVEL };
  const unfit = problemWith(binding, workspace);
  try {
    const worktree = worktreeOf(binding, workspace);
    const status = unfit ? undefined : await readStatusOften(gitIn(binding.git, worktree), gitDirOf(worktree));
    const head = status ? status.head : (await readHeads(binding, workspace)).head;
    const against = head && tip ? await compare(workspace, head, tip) : LEVEL;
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

const overlapsOrWarning = (binding: Binding, unlanded: readonly Pending[]) =>
  overlapsAmong(binding, unlanded).catch((error: unknown) => {
    binding.host.warn(`Could not look for overlaps: ${explain(error).message}`);
    return undefined;
  });

/** A canonical on this machine is always asked for its tip; one over the network only with `fetch`. */
export async function listWorkspaces(
  binding: Binding,
  { fetch = false, overlaps = true } = {},
): Promise<ListedWorkspace[]> {
  const workspaces = workspacesOf(binding.host, binding.rig.id);
  const tipOf = fetch || isAbsolute(binding.rig.identity) ? lastTip : knownTip;
  const targets = [...new Set(workspaces.map(({ target }) => target))];
  const tips = new Map(
    await Promise.all(targets.map(async (target) => [target, await tipOf(binding, target)] as const)),
  );
  const compare = comparer(binding);
  const described = await mapLimited(workspaces, 2 * availableParallelism(), async (workspace) => ({
    workspace,
    ...(await describe(binding, workspace, tips.get(workspace.target), compare)),
  }));
  const unlanded = described.flatMap(({ pending }) => pending ?? []);
  const found = overlaps ? await overlapsOrWarning(binding, unlanded) : undefined;
  const items = new Map(workspaces.map(({ id, item }) => [id, item]));
  return described.map(({ workspace, pending: _, ...listed }) => ({
    ...listed,
    parent: listed.parent ?? items.get(workspace.parentId ?? 0) ?? null,
    submission: lastSubmissionOf(binding.host, workspace.id),
    ...(found && { overlaps: found.get(listed.item) ?? [] }),
  }));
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
