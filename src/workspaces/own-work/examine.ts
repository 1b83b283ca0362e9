import { type Graph, readGraph } from "../../git/history/graph.ts";
import { formerHeads } from "../../git/history/reflog.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Lineage } from "../../store/queue/lineage.ts";
import { landingsOf, openRivals } from "../../store/queue/submissions.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { formerTipsIn } from "./former-tips.ts";
import { type OwnWork, ownWork, type Reading } from "./own-work.ts";
import { findParents } from "./stack.ts";
import type { Work } from "./work.ts";

/** A branch that is no workspace's, in the rig or in a client. */
export interface Origin {
  readonly gitDir: string;
  /** `undefined` on a detached HEAD. */
  readonly branch: string | undefined;
  /** A client's own name for the canonical. */
  readonly remote?: string;
}

/** A head, with where it comes from. */
export interface Sample {
  readonly item: string;
  readonly target: string;
  readonly head: string;
  readonly workspace?: Workspace;
  readonly origin?: Origin;
  readonly again?: boolean;
}

export interface Examined {
  readonly work: Work;
  readonly own: OwnWork;
}

function formerOf(
  { host, rig, gitDir }: Binding,
  { item, target, head, workspace, origin }: Sample,
): Lineage["former"] {
  const key = { rigId: rig.id, item, target, head, workspaceId: workspace?.id ?? null };
  const submitted = [...landingsOf(host, key), ...openRivals(host, key)];
  const from = workspace ? { gitDir, branch: workspace.branch } : origin;
  if (submitted.length === 0 || !from) return undefined;
  const former = formerHeads(from.gitDir, from.branch);
  return Object.fromEntries([...former].filter(([id]) => submitted.some((submission) => submission.head === id)));
}

/** Finds a head's lineage, while its workspace or branch is there to ask, and then its own work on the target's tip. */
export async function examine(
  binding: Binding,
  sample: Sample,
  tip: string,
  parents?: Reading["parents"],
  read?: Graph,
): Promise<Examined> {
  const { item, target, head, workspace, origin, again } = sample;
  const graph = read ?? (await readGraph(binding.git, head, tip));
  const known = origin?.remote
    ? await formerTipsIn(binding, graph, tip, origin.gitDir, `refs/remotes/${origin.remote}/${target}`)
    : [workspace?.targetTip ?? ""].filter((id) => graph.has(id) && target === workspace?.target);
  const found = await findParents(binding, target, graph, workspace);
  const lineage: Lineage = {
    parents: found.length > 0 ? found : undefined,
    former: formerOf(binding, sample),
    formerTips: known.length > 0 ? known : undefined,
    again,
  };
  const work = { item, target, head, workspaceId: workspace?.id ?? null, lineage };
  return { work, own: await ownWork(binding, work, { commit: tip }, { graph, parents }) };
}

export const sampleOf = (workspace: Workspace, head: string): Sample => ({
  item: workspace.item,
  target: workspace.target,
  head,
  workspace,
});
