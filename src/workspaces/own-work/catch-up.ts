// The commits of an update, worked out without a checkout, by the same merge as the gate's.

import { isAncestor, resolveCommit, treeOf } from "../../git/history/history.ts";
import { commitsIn } from "../../git/history/log.ts";
import { committerOf, writeCommit } from "../../git/objects/commits.ts";
import { type Conflict, type Merge, mergeCommits } from "../../git/objects/merge.ts";
import { refusal } from "../../host/errors.ts";
import { clip, inQuotes, shortSha, someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { cutHistory } from "../../rigs/cut-history.ts";
import type { Parent } from "../../store/queue/lineage.ts";
import { type Workspace, workspaceByItem } from "../../store/repositories/workspaces.ts";
import { commandFor } from "../names.ts";
import { examine, sampleOf } from "./examine.ts";
import { writeMarker } from "./marker.ts";
import { mergeOwnWork, type OwnWork } from "./own-work.ts";
import { replay, writePicks } from "./replay.ts";

export interface CatchUp {
  readonly head: string;
  /** Whether the item's commits were made anew. */
  readonly isRestacked?: boolean;
  /** Whether that head was made for this workspace, and is not simply the target's or a parent's. */
  readonly isOwn?: boolean;
  /** The merge that is left to resolve, on that head. */
  readonly stopped?: { readonly conflict: Conflict; readonly other: string; readonly message: string };
}

interface Move {
  readonly own: Pick<OwnWork, "head" | "bases" | "isPlain">;
  readonly onto: string;
  /** The name of `onto`. */
  readonly name: string;
  /** The commits that the work is to leave. */
  readonly leaves: readonly string[];
}

interface Setting {
  readonly binding: Binding;
  readonly workspace: Workspace;
  readonly tip: string;
}

/** Adds a merge commit, or stops at the conflict. */
async function mergeIn(
  { binding, workspace }: Setting,
  { own, onto, name, leaves }: Move,
  merge: Merge,
): Promise<CatchUp> {
  const { git, host, config } = binding;
  const { head } = own;
  if (merge.kind === "clean" && (await isAncestor(git, head, onto)) && merge.tree === (await treeOf(git, onto)))
    return { head: onto, isOwn: false };
  const other = leaves.length > 0 ? await writeMarker(git, onto, leaves) : onto;
  const message = `Merge ${name} into ${workspace.branch}`;
  if (merge.kind === "clean") {
    const author = committerOf(config);
    return { head: await writeCommit(git, { tree: merge.tree, parents: [head, other], message, author }), isOwn: true };
  }
  // In a workspace, "ours" is the work.
  const bases = own.isPlain ? undefined : own.bases;
  const turned = await mergeCommits(git, {
    ours: head,
    theirs: onto,
    bases,
    attributes: onto,
    scratch: host.paths.scratch,
  });
  return { head, stopped: { conflict: turned.kind === "conflict" ? turned : merge, other, message } };
}

async function restack({ binding, workspace }: Setting, own: OwnWork, onto: string, tree: string): Promise<CatchUp> {
  const picks = await replay(binding, own, { onto, tree, title: workspace.item });
  return {
    head: await writePicks(binding.git, picks, onto, committerOf(binding.config)),
    isRestacked: true,
    isOwn: picks.length > 0,
  };
}

/** The parent's new head, with all else that the work stands on, such as a later tip of the target. */
async function newBase(setting: Setting, own: OwnWork, parent: Parent, head: string): Promise<string> {
  const { git, host } = setting.binding;
  let base = head;
  for (const other of own.bases.filter((id) => id !== parent.head)) {
    if (await isAncestor(git, other, base)) continue;
    const merge = await mergeCommits(git, { ours: other, theirs: base, scratch: host.paths.scratch });
    const { item, target } = setting.workspace;
    if (merge.kind === "conflict") {
      const message = `${inQuotes(item)} is stacked on ${inQuotes(parent.item)}, which now conflicts with ${target}.`;
      const hint = `Run ${commandFor("update", parent.item)} and resolve that, then run ${commandFor("update", item)}.`;
      throw refusal("parent_conflicts", message, hint);
    }
    const moved = { own: { ...own, head: base }, onto: other, name: target, leaves: [] };
    base = (await mergeIn(setting, moved, merge)).head;
  }
  return base;
}

/** The parent may have given them up because they were meant to move here. */
async function warnOfDropped(
  { binding, workspace, tip }: Setting,
  parent: Parent,
  now: string,
  head: string,
): Promise<void> {
  const dropped = await commitsIn(binding.git, { tip: parent.head, not: [now, tip], walk: "--no-merges", limit: 100 });
  const names = someOf(dropped.map(({ id, subject }) => `${shortSha(id)} ${inQuotes(clip(subject, 60))}`));
  if (dropped.length > 0)
    binding.host.warn(
      `${inQuotes(parent.item)} has rewritten or dropped ${names}, and ${inQuotes(workspace.item)} follows it. The workspace was at ${shortSha(head)}; \`git cherry-pick\` brings a commit back.`,
    );
}

/** Takes in what one parent that has not landed has become. `undefined` when none has changed. */
async function followParent(setting: Setting, head: string, done: Set<string>): Promise<CatchUp | undefined> {
  const { binding, workspace, tip } = setting;
  const { git, host, rig } = binding;
  const { includes } = (await examine(binding, sampleOf(workspace, head), tip, "included")).own;
  if (includes.length === 0) return undefined;
  const { own } = await examine(binding, sampleOf(workspace, head), tip, "out");
  // A parent's own parent is for that one to follow.
  for (const parent of includes.filter((one) => own.bases.includes(one.head) && !done.has(one.head))) {
    done.add(parent.head);
    const live = workspaceByItem(host, rig.id, parent.item);
    const now = live?.id === parent.workspaceId && (await resolveCommit(git, `refs/heads/${live.branch}`));
    if (!now || now === parent.head) continue;
    if (!parent.left) {
      const merge = await mergeCommits(git, { ours: now, theirs: head, scratch: host.paths.scratch });
      return mergeIn(
        setting,
        { own: { head, bases: [], isPlain: true }, onto: now, name: live.branch, leaves: [] },
        merge,
      );
    }
    await warnOfDropped(setting, parent, now, head);
    const onto = await newBase(setting, own, parent, now);
    const merge = await mergeOwnWork(binding, own, onto);
    return merge.kind === "clean"
      ? restack(setting, own, onto, merge.tree)
      : mergeIn(setting, { own, onto, name: live.branch, leaves: [parent.head] }, merge);
  }
  return undefined;
}

async function followTarget(setting: Setting, head: string, unstack: boolean): Promise<CatchUp> {
  const { binding, workspace, tip } = setting;
  const { own } = await examine(binding, sampleOf(workspace, head), tip, unstack ? "out" : "included");
  const { leaves, purged, objection } = own;
  // A cut history looks like a force push.
  const cut = purged.length > 0 && (await cutHistory(binding));
  if (cut) throw cut;
  // A parent's commits must stay the parent's, so they are never made anew.
  const restacks = own.includes.length === 0 && (leaves.length > 0 || own.isMarked);
  if (!restacks && leaves.length === 0 && (await isAncestor(binding.git, tip, head))) return { head };
  const back = `The workspace was at ${shortSha(head)}.`;
  if (objection?.code === "work_undone") binding.host.warn(`${objection.message} It goes from here too. ${back}`);
  else if (purged.length > 0)
    binding.host.warn(`A force push took commits off ${workspace.target}, and they go from here too. ${back}`);
  const merge = await mergeOwnWork(binding, own, tip);
  return merge.kind === "clean" && restacks
    ? restack(setting, own, tip, merge.tree)
    : mergeIn(setting, { own, onto: tip, name: workspace.target, leaves }, merge);
}

/** First the parents, then the target. With `unstack` the work leaves its parents. */
export async function catchUp(setting: Setting, from: string, unstack: boolean): Promise<CatchUp> {
  const done = new Set<string>();
  let state: CatchUp = { head: from };
  while (!unstack && !state.stopped) {
    const next = await followParent(setting, state.head, done);
    if (!next) break;
    state = { ...state, ...next };
  }
  return state.stopped ? state : { ...state, ...(await followTarget(setting, state.head, unstack)) };
}
