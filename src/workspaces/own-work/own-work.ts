// The one answer to "what is this item's own work?". It is the difference from its bases to its head. Git's merge base
// is such a base only while history is never rewritten, so these commits are bases too, and are not the item's:
// 1. a head that has landed as a squash or a rebase;
// 2. the commits of a parent item that has a submission of its own;
// 3. what a force push took off the target.
import { type Graph, type GraphCommit, reachable, readGraph } from "../../git/history/graph.ts";
import { contains, treeOf } from "../../git/history/history.ts";
import { type Merge, mergeCommits } from "../../git/objects/merge.ts";
import { pathsChangedTwice } from "../../git/objects/patch-ids.ts";
import type { SlipwayError } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Parent } from "../../store/queue/lineage.ts";
import { landedAmong, type Submission } from "../../store/queue/submissions.ts";
import { type Earlier, earlierLandings, type Landed, lacking, repeat } from "./earlier-landings.ts";
import { formerTipsIn } from "./former-tips.ts";
import { lastPatchLanded } from "./landed-elsewhere.ts";
import { leftBehind } from "./marker.ts";
import { landedDifferently } from "./objections.ts";
import { holds, type Standing, standingOf } from "./stack.ts";
import type { Ground, Work } from "./work.ts";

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

export interface Reading {
  /** The head's commits that the ground lacks, if they have been read already. */
  readonly graph?: Graph;
  /** Overrules how the parents stand: all that have not landed are `included`, or all are left `out`. */
  readonly parents?: "included" | "out";
}

/** A commit that is not the work's. It is no base when the work has since taken in what it became on the target. */
interface Stop {
  readonly id: string;
  readonly isBase: boolean;
}

export async function mergeOwnWork(binding: Binding, own: OwnWork, onto: string): Promise<Merge> {
  const { git, host } = binding;
  let ours = onto;
  for (const landing of own.repeated) {
    const merge = await repeat(binding, landing, ours);
    if (merge.kind === "conflict") return merge;
    ours = merge.tree;
  }
  const bases = own.isPlain ? undefined : own.bases;
  return mergeCommits(git, { ours, theirs: own.head, bases, scratch: host.paths.scratch });
}

export const isEmpty = ({ commits, isRevision, repeated }: OwnWork): boolean =>
  commits.length === 0 && !isRevision && repeated.length === 0;

async function landedHeads(
  binding: Binding,
  work: Work,
  ground: Ground,
  graph: Graph,
  earlier: Earlier,
): Promise<Stop[]> {
  const { git, host, rig } = binding;
  const stops: Stop[] = (ground.ahead ?? []).flatMap(({ heads }) => heads.map((id) => ({ id, isBase: true })));
  for (const { id, head, commit } of graph.size > 0 ? landedAmong(host, rig.id, work.target, graph.keys()) : []) {
    const isCovered = reachable(
      graph,
      stops.map((stop) => stop.id),
    ).has(head);
    if (!commit || isCovered || earlier.forgotten.some((landing) => landing.id === id || landing.head === head))
      continue;
    stops.push({ id: head, isBase: !(await contains(git, work.head, commit)) });
  }
  return stops;
}

async function stopAt(binding: Binding, work: Work, { head }: Parent, standing: Standing): Promise<Stop> {
  const landing = standing.kind === "landed" ? standing.landing : undefined;
  const isTakenIn =
    landing?.commit &&
    (await contains(binding.git, work.head, landing.commit)) &&
    (await holds(binding, landing, head));
  return { id: head, isBase: !isTakenIn };
}

/** The commits outside some stops, and what they stand on. */
function cutAt(graph: Graph, head: string, stops: readonly Stop[]): Pick<OwnWork, "commits" | "bases"> {
  const left = leftBehind(graph);
  const outside = reachable(
    graph,
    stops.map(({ id }) => id),
  );
  const retired = reachable(
    graph,
    stops.filter(({ isBase }) => !isBase).map(({ id }) => id),
  );
  const commits = [...graph.values()].filter(({ id }) => !outside.has(id) && !left.has(id));
  const inside = new Set(commits.map(({ id }) => id));
  const edge = commits.length > 0 ? commits.flatMap(({ parents }) => parents) : [head];
  return { commits, bases: [...new Set(edge)].filter((id) => !inside.has(id) && !left.has(id) && !retired.has(id)) };
}

/** It matters only where a later commit changes what an earlier one did, since git merges the same change cleanly. */
async function landedElsewhere(
  binding: Binding,
  ground: string,
  graph: Graph,
  head: string,
  stops: readonly Stop[],
): Promise<Stop[]> {
  const { git, host } = binding;
  const { commits, bases } = cutAt(graph, head, stops);
  if (commits.length < 2 || bases.includes(ground)) return [];
  const paths = await pathsChangedTwice(
    git,
    commits.map(({ id }) => id),
  );
  const id =
    paths.length > 0 ? await lastPatchLanded(git, commits, ground, paths.length > 200 ? [] : paths) : undefined;
  if (!id || id === head) return [];
  const landed = reachable(graph, [id]);
  const upTo = new Map([...graph].filter(([each]) => landed.has(each)));
  const merge = await mergeCommits(git, {
    ours: ground,
    theirs: id,
    bases: cutAt(upTo, id, stops).bases,
    scratch: host.paths.scratch,
  });
  return (await lacking(binding, ground, merge)).length === 0 ? [{ id, isBase: true }] : [];
}

/** Whether it makes no difference, as for a parent that was merged on a forge and then finished. */
async function changesNothing({ git, host }: Binding, ground: string, commit: string): Promise<boolean> {
  const merge = await mergeCommits(git, { ours: ground, theirs: commit, scratch: host.paths.scratch });
  return merge.kind === "clean" && merge.tree === (await treeOf(git, ground));
}

export async function ownWork(binding: Binding, work: Work, ground: Ground, reading: Reading = {}): Promise<OwnWork> {
  const { git, gitDir, remote } = binding;
  const { head, lineage } = work;
  const [whole, earlier] = await Promise.all([
    reading.graph ?? readGraph(git, head, ground.commit),
    earlierLandings(binding, work, ground.commit),
  ]);
  const graph = earlier.before ? await readGraph(git, head, earlier.before) : whole;
  const tips = await formerTipsIn(binding, whole, ground.commit, gitDir, `refs/remotes/${remote}/${work.target}`);
  const purged = [...new Set([...tips, ...(lineage.formerTips ?? [])])].filter((id) => whole.has(id));
  const stops: Stop[] = [
    ...purged.map((id) => ({ id, isBase: true })),
    ...(await landedHeads(binding, work, ground, graph, earlier)),
  ];
  const { replaced } = earlier;
  // A later head of the same item has overtaken this one.
  const isOvertaken =
    replaced &&
    work.id !== undefined &&
    replaced.landing.id > work.id &&
    (await contains(git, replaced.landing.head, head));
  if (isOvertaken) stops.push({ id: head, isBase: true });

  const unsettled: { parent: Parent; standing: Standing }[] = [];
  for (const parent of (lineage.parents ?? []).filter((each) => graph.has(each.head))) {
    const standing = await standingOf(binding, work, parent, ground);
    const isThere =
      standing.kind === "landed" ||
      (standing.kind === "refused" && (await changesNothing(binding, ground.commit, parent.head)));
    if (isThere || reading.parents === "out") stops.push(await stopAt(binding, work, parent, standing));
    else unsettled.push({ parent, standing: reading.parents ? { kind: "included" } : standing });
  }
  stops.push(...(await landedElsewhere(binding, ground.commit, graph, head, stops)));

  const { commits, bases } = cutAt(graph, head, stops);
  const parents = unsettled.filter(({ parent }) => commits.some(({ id }) => id === parent.head));
  const [leaves, isMarked] = [bases.filter((id) => whole.has(id)), leftBehind(graph).size > 0];
  const own: OwnWork = {
    ...{ head, commits, bases, leaves, isMarked, purged },
    isPlain: leaves.length + earlier.repeated.length === 0 && !isMarked && !earlier.before,
    hasForeign: commits.length < graph.size,
    includes: parents.flatMap(({ parent, standing }) => (standing.kind === "included" ? [parent] : [])),
    isRevision: false,
    repeated: earlier.repeated,
    waitsFor: parents.flatMap(({ parent, standing }) =>
      standing.kind === "queued" ? [{ parent, ...standing }] : [],
    )[0],
    objection:
      earlier.objection ??
      parents.flatMap(({ standing }) => (standing.kind === "refused" ? [standing.objection] : []))[0],
  };
  if (!replaced || isOvertaken) return own;
  const revision = { ...own, bases: [replaced.landing.head, ...bases], isPlain: false, isRevision: true };
  if (!replaced.isUnclear) return revision;
  const [asNew, asRevision] = await Promise.all(
    [own, revision].map((each) => mergeOwnWork(binding, each, ground.commit)),
  );
  const agrees = asNew?.kind === "clean" && asNew.tree === asRevision?.tree;
  return agrees ? own : { ...own, objection: own.objection ?? landedDifferently(work, replaced.landing) };
}
