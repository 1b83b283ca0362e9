import type { Graph } from "../../git/history/graph.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { formerHeads, formerNames } from "../../git/history/reflog.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Lineage } from "../../store/queue/lineage.ts";
import { landingsOf, openRivals } from "../../store/queue/submissions.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { formerTipsIn } from "./former-tips.ts";
import { type OwnWork, ownWork, type Reading, survey } from "./own-work.ts";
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
  { target, head, workspace, origin }: Sample,
  names: readonly string[],
): Lineage["former"] {
  const keys = names.map((item) => ({ rigId: rig.id, item, target, head, workspaceId: workspace?.id ?? null }));
  const submitted = keys.flatMap((key) => [...landingsOf(host, key), ...openRivals(host, key)]);
  const from = workspace ? { gitDir, branch: workspace.branch } : origin;
  if (submitted.length === 0 || !from) return undefined;
  const former = formerHeads(from.gitDir, from.branch);
  return Object.fromEntries([...former].filter(([id]) => submitted.some((submission) => submission.head === id)));
}

/** What the head holds of the target's former tips, as far as only its workspace or its client knows them. */
async function knownTips(
  binding: Binding,
  { target, workspace, origin }: Sample,
  graph: Graph,
  tip: string,
): Promise<string[]> {
  if (!origin?.remote)
    return [workspace?.targetTip ?? ""].filter((id) => graph.has(id) && target === workspace?.target);
  const ref = `refs/remotes/${origin.remote}/${target}`;
  const [fetched = "", earlier] = await Promise.all([
    resolveCommit(binding.git.at({ gitDir: origin.gitDir }), ref),
    formerTipsIn(binding, graph, tip, origin.gitDir, ref),
  ]);
  return graph.has(fetched) ? [fetched, ...earlier] : earlier;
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
  const renamed = !workspace && origin?.branch ? formerNames(origin.gitDir, origin.branch) : [];
  const known: Lineage = {
    former: formerOf(binding, sample, [item, ...renamed]),
    formerNames: renamed.length > 0 ? renamed : undefined,
    isAside: target !== (workspace?.target ?? binding.rig.branch) || undefined,
    again,
  };
  const [bare, ground] = [{ item, target, head, workspaceId: workspace?.id ?? null, lineage: known }, { commit: tip }];
  const surveyed = await survey(binding, bare, ground, read);
  const [tips, found] = await Promise.all([
    knownTips(binding, sample, surveyed.whole, tip),
    findParents(binding, target, surveyed.graph, workspace),
  ]);
  const lineage = {
    ...known,
    parents: found.length > 0 ? found : undefined,
    formerTips: tips.length > 0 ? tips : undefined,
  };
  const work = { ...bare, lineage };
  return { work, own: await ownWork(binding, work, ground, { surveyed, parents }) };
}

export const sampleOf = (workspace: Workspace, head: string): Sample => ({
  item: workspace.item,
  target: workspace.target,
  head,
  workspace,
});
