// Which other items some work is stacked on, and how each of those stands.

import { gitDirOf } from "../../git/checkout/worktrees.ts";
import { type Graph, reachable } from "../../git/history/graph.ts";
import { contains, resolveCommit } from "../../git/history/history.ts";
import { commitsMadeIn, readReflog } from "../../git/history/reflog.ts";
import type { SlipwayError } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Parent } from "../../store/queue/lineage.ts";
import { lastLandedFrom, type Submission, submittedFrom } from "../../store/queue/submissions.ts";
import { restorable } from "../../store/repositories/kept.ts";
import { type Workspace, workspacesOf } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";
import { leftBehind } from "./marker.ts";
import { parentNotLanded, parentRewritten } from "./objections.ts";
import { aheadIn, type Ground, type Work } from "./work.ts";

/** A workspace in which some of the work's commits may have been made. */
interface Author {
  readonly id: number;
  readonly item: string;
  /** Absent once it is finished. */
  readonly branch?: string;
  /** Oldest first. */
  readonly made: readonly string[];
}

const madeIn = (binding: Binding, workspace: Workspace): string[] =>
  commitsMadeIn(gitDirOf(worktreeOf(binding, workspace)), { merges: true });

/** A workspace, the one that it was started from, and so on down, as far as they are on record. */
function startedFrom(workspace: Workspace, known: readonly Workspace[]): Workspace[] {
  const parent = known.find(({ id }) => id === workspace.parentId);
  return [workspace, ...(parent ? startedFrom(parent, known) : [])];
}

/** The workspaces that work for the same target could be stacked on. Those below it count, whatever they aim at. */
function authors(binding: Binding, target: string, own: Workspace | undefined): Author[] {
  const { host, rig, gitDir } = binding;
  const [workspaces, removed] = [workspacesOf(host, rig.id), own ? restorable(host, rig.id) : []];
  const line = own ? startedFrom(own, [...workspaces, ...removed.map(({ workspace }) => workspace)]) : [];
  const isOther = ({ id, item, target: theirs }: Workspace): boolean =>
    line.some(({ parentId }) => parentId === id) || (theirs === target && item !== own?.item);
  const live = workspaces.filter(isOther).map((workspace): Author => {
    // What it made on a side branch is not the item's work.
    const tips = new Set(readReflog(gitDir, `refs/heads/${workspace.branch}`).map(({ to }) => to));
    // `restore` begins the branch's reflog anew.
    return {
      ...workspace,
      made: madeIn(binding, workspace).filter((id) => tips.has(id) || !tips.has(workspace.base)),
    };
  });
  const root = line.at(-1);
  if (!root) return live;
  // What was given up before the stack began, and is in it all the same, its lowest item has adopted.
  const firstId = own?.parentId ? (root.parentId ?? root.id) : 0;
  const finished = removed
    .filter((kept) => kept.workspaceId >= firstId || kept.keptAt >= root.createdAt)
    .filter((kept) => isOther(kept.workspace) && !live.some(({ id }) => id === kept.workspaceId))
    .map(
      ({ workspaceId: id, item, metadata }): Author => ({ id, item, made: commitsMadeIn(metadata, { merges: true }) }),
    );
  const all = [...live, ...finished];
  if (!root.parentId) return all;
  const submitted = submittedFrom(host, root.parentId, target).reverse();
  return [
    ...all,
    { id: root.parentId, item: submitted[0]?.item ?? "its parent", made: submitted.map(({ head }) => head) },
  ];
}

async function parentFrom(binding: Binding, target: string, author: Author, head: string): Promise<Parent> {
  const { git, host } = binding;
  const { id: workspaceId, item, branch, made } = author;
  const isLater = (other: string): boolean => made.includes(head) && made.lastIndexOf(other) > made.lastIndexOf(head);
  let after = 0;
  for (const submission of submittedFrom(host, workspaceId, target)) {
    if (isLater(submission.head) || (await holds(binding, submission, head))) continue;
    after = submission.id;
    break;
  }
  const tip = branch && (await resolveCommit(git, `refs/heads/${branch}`));
  const left = !tip ? "finished" : (await contains(git, tip, head)) ? undefined : "rewritten";
  return { workspaceId, item, head, after, left };
}

/** A submission that ended long ago may have lost its commit. */
const holds = async ({ git }: Binding, { head }: Pick<Submission, "head">, commit: string): Promise<boolean> =>
  head === commit || ((await resolveCommit(git, head)) !== undefined && contains(git, head, commit));

/** A commit belongs to the workspace that it was made in, so a stack is found however the work came by its commits. */
export async function findParents(
  binding: Binding,
  target: string,
  graph: Graph,
  own: Workspace | undefined,
): Promise<Parent[]> {
  const notTheirs = new Set([...(own ? madeIn(binding, own) : []), ...leftBehind(graph)]);
  const others = [...graph.keys()].filter((id) => !notTheirs.has(id));
  if (others.length === 0) return [];
  const found = authors(binding, target, own).flatMap((author) => {
    const made = new Set([...author.made, ...(author.id === own?.parentId ? [own.base] : [])]);
    // After a merge by hand, the work may hold several versions of one parent.
    const theirs = others.filter((id) => made.has(id));
    const older = reachable(
      graph,
      theirs.flatMap((id) => graph.get(id)?.parents ?? []),
    );
    return theirs.filter((id) => !older.has(id)).map((id) => ({ author, place: others.indexOf(id) }));
  });
  // Where the parent made no commit, it was cut from another that did.
  const distinct = found
    .sort((a, b) => a.place - b.place || a.author.id - b.author.id)
    .filter(({ place }, index, all) => place !== all[index - 1]?.place);
  const parents = await Promise.all(
    distinct.map(({ author, place }) => parentFrom(binding, target, author, others[place] as string)),
  );
  // Commits that another item has given up, and that were then named as a start or on a branch, are adopted.
  const adopted = !own ? graph : reachable(graph, own.targetTip && !own.parentId ? [own.base] : []);
  return parents.filter(({ left, head }) => !left || !adopted.has(head));
}

export type Standing =
  /** The target has the parent's work, or a later version of it. `commit` has landed those very commits. */
  | { readonly kind: "landed"; readonly commit?: string | null }
  /** Never submitted, so its commits land with the work. */
  | { readonly kind: "included" }
  | { readonly kind: "queued"; readonly submission: Submission }
  | { readonly kind: "refused"; readonly objection: SlipwayError };

/** Two items that have merged each other would wait for ever. */
function waitsFor(binding: Binding, submission: Submission, work: Work, seen = new Set<number>()): boolean {
  return (submission.lineage.parents ?? []).some(({ workspaceId, after }) => {
    if (workspaceId === work.workspaceId) return true;
    if (seen.has(workspaceId)) return false;
    seen.add(workspaceId);
    const open = submittedFrom(binding.host, workspaceId, work.target, after).filter(({ endedAt }) => endedAt === null);
    return open.some((other) => waitsFor(binding, other, work, seen));
  });
}

/** A text that changes whenever the standing of the work's parents may have, on the same ground. */
export const parentsNow = (host: Host, { lineage, target }: Pick<Work, "lineage" | "target">): string =>
  (lineage.parents ?? [])
    .flatMap(({ workspaceId }) => submittedFrom(host, workspaceId, target))
    .map(({ id, state }) => `${id}:${state === "testing" ? "queued" : state}`)
    .join();

/** The versions of a parent that the submissions of a candidate include. */
function includedAhead(host: Host, ground: Ground, { workspaceId }: Parent): Parent[] {
  const heads = new Set(ground.ahead?.flatMap((member) => member.heads));
  const parents = aheadIn(host, ground).flatMap(({ lineage }) => lineage.parents ?? []);
  return parents.filter((other) => other.workspaceId === workspaceId && heads.has(other.head));
}

export async function standingOf(
  binding: Binding,
  work: Work,
  parent: Parent,
  ground: Ground,
  forgotten: readonly Submission[],
): Promise<Standing> {
  const { git, host } = binding;
  const [later, earlier]: [Submission[], Submission[]] = [[], []];
  for (const submission of submittedFrom(host, parent.workspaceId, work.target)) {
    if (forgotten.some(({ id }) => id === submission.lineage.includedIn)) continue;
    // What another item included may be an older version, whenever that landed.
    const isLater = submission.lineage.includedIn
      ? (submission.id > parent.after && parent.left !== undefined) || (await holds(binding, submission, parent.head))
      : submission.id > parent.after;
    (isLater ? later : earlier).push(submission);
  }
  const refused = (objection: SlipwayError): Standing => ({ kind: "refused", objection });
  if (ground.ahead?.some(({ id }) => later.some((one) => one.id === id))) return { kind: "landed" };
  for (const { head } of includedAhead(host, ground, parent)) {
    if (await contains(git, head, parent.head)) return { kind: "landed" };
    if (!(await contains(git, parent.head, head))) return refused(parentNotLanded(work, parent));
  }
  const landing = later.find(({ state }) => state === "landed");
  if (landing) return { kind: "landed", commit: (await holds(binding, landing, parent.head)) ? landing.commit : null };
  const open = later.findLast(({ endedAt }) => endedAt === null);
  if (open) {
    const isFirstOfCycle = work.id !== undefined && work.id < open.id && waitsFor(binding, open, work);
    return isFirstOfCycle ? { kind: "included" } : { kind: "queued", submission: open };
  }
  // It may have landed on another target, and been finished as it should.
  const elsewhere = parent.left === "finished" && lastLandedFrom(host, parent.workspaceId);
  const isGivenUp = parent.left === "finished" && !(elsewhere && (await holds(binding, elsewhere, parent.head)));
  if (later.length > 0 || isGivenUp) return refused(parentNotLanded(work, parent, later[0]));
  if (parent.left === "rewritten") return refused(parentRewritten(work, parent));
  // Including a new version beside an old one would land a mix of the two.
  const old = earlier.find(({ state, endedAt }) => state === "landed" || endedAt === null);
  const isBuiltOn =
    !old ||
    (await contains(git, parent.head, old.head)) ||
    (old.commit && (await contains(git, parent.head, old.commit)));
  if (!isBuiltOn) return refused(parentNotLanded(work, parent));
  const isWaiting = old?.endedAt === null && !ground.ahead?.some(({ id }) => id === old.id);
  return isWaiting && !waitsFor(binding, old, work) ? { kind: "queued", submission: old } : { kind: "included" };
}
