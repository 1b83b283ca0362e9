// The one answer to "what is this item's own work?". It is the difference from its bases to its head. Git's merge base
// is such a base only while history is never rewritten, so these commits are bases too, and are not the item's:
// 1. a head that has landed as a squash or a rebase;
// 2. the commits of a parent item that has a submission of its own;
// 3. what a force push took off the target.
import { type Graph, type GraphCommit, reachable, readGraph } from "../../git/history/graph.ts";
import { contains, mergeBase, treeOf } from "../../git/history/history.ts";
import { writeCommit } from "../../git/objects/commits.ts";
import { type Clean, type Merge, mergeCommits, type Rebuilt } from "../../git/objects/merge.ts";
import { pathsChangedTwice } from "../../git/objects/patch-ids.ts";
import { resolvedAsOurs } from "../../git/objects/resolve.ts";
import type { SlipwayError } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Parent } from "../../store/queue/lineage.ts";
import { includedIn, landedAmong, replacedAmong, type Submission } from "../../store/queue/submissions.ts";
import { type Earlier, earlierLandings, type Landed, lacking, repeat } from "./earlier-landings.ts";
import { formerTipsIn } from "./former-tips.ts";
import { lastPatchLanded } from "./landed-elsewhere.ts";
import { leftBehind, markersAmong } from "./marker.ts";
import { branchRewritten, landedDifferently } from "./objections.ts";
import { revisionBases } from "./revision.ts";
import { type Standing, standingOf } from "./stack.ts";
import { type Ground, namesOf, type Work } from "./work.ts";

export interface OwnWork {
  readonly head: string;
  /** What would land, children first: the item's own commits, and those of `includes`. */
  readonly commits: readonly GraphCommit[];
  readonly bases: readonly string[];
  /** Whether git would find the same bases by itself. */
  readonly isPlain: boolean;
  /** Whether the head descends from commits that are neither the target's nor to land. They stay out of its history. */
  readonly hasForeign: boolean;
  /** The bases among those. */
  readonly leaves: readonly string[];
  /** Whether a restack was left as a merge; see marker.ts. */
  readonly isMarked: boolean;
  /** The commits that a force push took off the target. */
  readonly purged: readonly string[];
  readonly includes: readonly Parent[];
  /** Whether it is a new version of work that has landed. */
  readonly isRevision: boolean;
  readonly repeated: readonly Landed[];
  /** The submission of a parent, which must land first. */
  readonly waitsFor?: { readonly parent: Parent; readonly submission: Submission };
  /** Why it must not land as it is. The other fields then describe the likeliest reading. */
  readonly objection?: SlipwayError;
}

export interface Survey {
  /** The head's commits that the ground lacks. */
  readonly whole: Graph;
  /** Those, and the commits of landings that are forgotten. */
  readonly graph: Graph;
  readonly earlier: Earlier;
}

export interface Reading {
  readonly surveyed?: Survey;
  /** Overrules how the parents stand: all that have not landed are `included`, or all are left `out`. */
  readonly parents?: "included" | "out";
}

export async function survey(binding: Binding, work: Work, ground: Ground, read?: Graph): Promise<Survey> {
  const [whole, earlier] = await Promise.all([
    read ?? readGraph(binding.git, work.head, ground.commit),
    earlierLandings(binding, work, ground),
  ]);
  return { whole, earlier, graph: earlier.before ? await readGraph(binding.git, work.head, earlier.before) : whole };
}

export async function mergeOwnWork(binding: Binding, own: OwnWork, onto: string, rebuilt?: Rebuilt): Promise<Merge> {
  const { git, host } = binding;
  let merged: Required<Clean> = { kind: "clean", tree: onto, byKey: [], stale: [] };
  const adding = ({ tree, byKey = [], stale = [] }: Omit<Clean, "kind">): Required<Clean> => ({
    kind: "clean",
    tree,
    byKey: [...merged.byKey, ...byKey],
    stale: [...merged.stale, ...stale],
  });
  for (const landing of own.repeated) {
    const merge = await repeat(binding, landing, merged.tree, rebuilt);
    if (merge.kind === "conflict") return merge;
    merged = adding(merge);
  }
  const [ours, [base, ...others]] = [merged.tree, own.bases];
  // Where nothing has changed since the work began, there is nothing to merge it with.
  if (base && others.length === 0 && (await treeOf(git, base)) === (await treeOf(git, ours)))
    return adding({ tree: await treeOf(git, own.head) });
  const bases = own.isPlain ? undefined : own.bases;
  const merge = await mergeCommits(git, { ours, theirs: own.head, bases, rebuilt, scratch: host.paths.scratch });
  return merge.kind === "clean" ? adding(merge) : merge;
}

export const isEmpty = ({ commits, isRevision, repeated }: OwnWork): boolean =>
  commits.length === 0 && !isRevision && repeated.length === 0;

/** A head that landed as a squash or a rebase, with its commit on the target. */
type LandedHead = Pick<Submission, "head" | "commit">;

function landedHeads({ host, rig }: Binding, { target }: Work, { graph, earlier }: Survey): LandedHead[] {
  const isForgotten = ({ head, lineage }: Submission): boolean =>
    earlier.forgotten.some((landing) => landing.head === head || landing.id === lineage.includedIn);
  return graph.size > 0 ? landedAmong(host, rig.id, target, graph.keys()).filter((one) => !isForgotten(one)) : [];
}

/** The commits outside some stops, and what they stand on. */
export function cutAt(graph: Graph, head: string, stops: readonly string[]): Pick<OwnWork, "commits" | "bases"> {
  const [left, outside] = [leftBehind(graph), reachable(graph, stops)];
  const commits = [...graph.values()].filter(({ id }) => !outside.has(id) && !left.has(id));
  const inside = new Set(commits.map(({ id }) => id));
  const edge = commits.length > 0 ? commits.flatMap(({ parents }) => parents) : [head];
  return { commits, bases: [...new Set(edge)].filter((id) => !inside.has(id) && !left.has(id)) };
}

/**
 * A merge of the target by hand knows nothing of a squash, so it keeps what the target has since deleted from that work.
 * Having the squashed head as a second base makes up for it. Where those two conflict, the author has seen and resolved
 * it, and the target's version is the base.
 */
async function afterMergeByHand(
  { git, host }: Binding,
  head: string,
  ground: string,
  landed: readonly LandedHead[],
  bases: readonly string[],
): Promise<readonly string[]> {
  const squashed = landed.find((landing) => bases.includes(landing.head));
  if (bases.length < 2 || !squashed?.commit || !(await contains(git, head, squashed.commit))) return bases;
  const fork = await mergeBase(git, head, ground);
  const merge = fork && (await mergeCommits(git, { ours: fork, theirs: squashed.head, scratch: host.paths.scratch }));
  if (!merge || merge.kind === "clean") return bases;
  const tree = await resolvedAsOurs(git, merge, host.paths.scratch);
  return [...bases, await writeCommit(git, { tree, parents: [fork, squashed.head], message: "Merge the bases" })];
}

/** It matters only where a later commit changes what an earlier one did, since git merges the same change cleanly. */
async function landedElsewhere(
  binding: Binding,
  ground: string,
  graph: Graph,
  head: string,
  stops: readonly string[],
): Promise<string[]> {
  const { git, host } = binding;
  const { commits, bases } = cutAt(graph, head, stops);
  if (commits.length < 2 || bases.includes(ground)) return [];
  const ids = commits.map(({ id }) => id);
  const paths = await pathsChangedTwice(git, ids);
  const id = paths.length > 0 && (await lastPatchLanded(git, commits, ground, paths.length > 200 ? [] : paths));
  if (!id || id === head) return [];
  const landed = reachable(graph, [id]);
  const upTo = cutAt(new Map([...graph].filter(([each]) => landed.has(each))), id, stops);
  const merge = await mergeCommits(git, { ours: ground, theirs: id, bases: upTo.bases, scratch: host.paths.scratch });
  return (await lacking(binding, ground, merge)).length === 0 ? [id] : [];
}

/** Whether it makes no difference, as for a parent that was merged on a forge and then finished. */
async function changesNothing({ git, host }: Binding, ground: string, commit: string): Promise<boolean> {
  const merge = await mergeCommits(git, { ours: ground, theirs: commit, scratch: host.paths.scratch });
  return merge.kind === "clean" && merge.tree === (await treeOf(git, ground));
}

/** Branches of a client may be stacked too, which shows only when one that was submitted is rewritten. */
function onReplacedHead({ host, rig }: Binding, work: Work, commits: readonly GraphCommit[]): SlipwayError | undefined {
  if (work.workspaceId !== null || work.lineage.again || commits.length < 2) return undefined;
  const ids = commits.slice(1).map(({ id }) => id);
  const old = replacedAmong(host, rig.id, work.target, ids).find(({ item }) => !namesOf(work).includes(item));
  return old && branchRewritten(work, old);
}

/** The items that a landing included come back with it. */
const includedAgain = ({ host }: Binding, { repeated }: Earlier): Parent[] =>
  repeated
    .flatMap((landing) => includedIn(host, landing))
    .flatMap(({ workspaceId, item, head, id }) => (workspaceId ? [{ workspaceId, item, head, after: id }] : []));

/** Where the head has left its last landing: the work as a new version of that, or with the doubt that it is one. */
async function asRevision(
  binding: Binding,
  work: Work,
  ground: string,
  own: OwnWork,
  replaced: NonNullable<Earlier["replaced"]>,
): Promise<OwnWork> {
  const bases = await revisionBases(binding, work.head, replaced.versions, own.bases);
  const revision = { ...own, bases, isPlain: false, isRevision: true };
  if (!replaced.isUnclear) return revision;
  const [asNew, asNext] = await Promise.all([own, revision].map((each) => mergeOwnWork(binding, each, ground)));
  const agrees = asNew?.kind === "clean" && asNew.tree === asNext?.tree;
  return agrees ? own : { ...own, objection: own.objection ?? landedDifferently(work, replaced.landing) };
}

export async function ownWork(binding: Binding, work: Work, ground: Ground, reading: Reading = {}): Promise<OwnWork> {
  const { git, gitDir, remote } = binding;
  const { id, head, lineage } = work;
  const surveyed = reading.surveyed ?? (await survey(binding, work, ground));
  const { whole, graph, earlier } = surveyed;
  const tips = await formerTipsIn(binding, whole, ground.commit, gitDir, `refs/remotes/${remote}/${work.target}`);
  const purged = [...new Set([...tips, ...(lineage.formerTips ?? [])])].filter((tip) => whole.has(tip));
  const landed = landedHeads(binding, work, surveyed);
  const stops = [...purged, ...landed.map((one) => one.head), ...(ground.ahead ?? []).flatMap(({ heads }) => heads)];
  // A later head of the same item has overtaken this one.
  const later = earlier.replaced?.landing;
  const isOvertaken = later && id !== undefined && later.id > id && (await contains(git, later.head, head));
  if (isOvertaken) stops.push(head);

  const unsettled: { parent: Parent; standing: Standing }[] = [];
  for (const parent of (lineage.parents ?? []).filter((each) => graph.has(each.head))) {
    const standing = await standingOf(binding, work, parent, ground, earlier.forgotten);
    const isThere =
      standing.kind === "landed" ||
      (standing.kind === "refused" && (await changesNothing(binding, ground.commit, parent.head)));
    if (standing.kind === "landed" && standing.commit) landed.push({ head: parent.head, commit: standing.commit });
    if (isThere || reading.parents === "out") stops.push(parent.head);
    else unsettled.push({ parent, standing: reading.parents ? { kind: "included" } : standing });
  }
  stops.push(...(await landedElsewhere(binding, ground.commit, graph, head, stops)));

  const { commits, bases } = cutAt(graph, head, stops);
  const parents = unsettled.filter(({ parent }) => commits.some((commit) => commit.id === parent.head));
  const [leaves, isMarked] = [bases.filter((base) => whole.has(base)), leftBehind(graph).size > 0];
  const included = parents.flatMap(({ parent, standing }) => (standing.kind === "included" ? [parent] : []));
  const [waitsFor] = parents.flatMap(({ parent, standing }) =>
    standing.kind === "queued" ? [{ parent, ...standing }] : [],
  );
  const [refusal] = parents.flatMap(({ standing }) => (standing.kind === "refused" ? [standing.objection] : []));
  const own: OwnWork = {
    ...{ head, commits, leaves, isMarked, purged, waitsFor },
    bases: [...markersAmong(graph, bases), ...(await afterMergeByHand(binding, head, ground.commit, landed, bases))],
    isPlain: leaves.length + earlier.repeated.length === 0 && !isMarked && !earlier.before,
    hasForeign: commits.length < graph.size,
    includes: [...included, ...includedAgain(binding, earlier)],
    isRevision: false,
    repeated: earlier.repeated,
    objection: earlier.objection ?? refusal ?? onReplacedHead(binding, work, commits),
  };
  return earlier.replaced && !isOvertaken ? asRevision(binding, work, ground.commit, own, earlier.replaced) : own;
}
