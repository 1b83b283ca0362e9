// The commits of an update, worked out without a checkout, by the same merge as the gate's.

import { isAncestor, resolveCommit, treeOf } from "../../git/history/history.ts";
import { commitsIn } from "../../git/history/log.ts";
import { committerOf, writeCommit } from "../../git/objects/commits.ts";
import { type Conflict, type Merge, mergeCommits } from "../../git/objects/merge.ts";
import { refusal } from "../../host/errors.ts";
import { clip, inQuotes, shortSha, someOf } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { cutHistory } from "../../rigs/cut-history.ts";
import { signsLandings } from "../../settings/settings.ts";
import type { Parent } from "../../store/queue/lineage.ts";
import { type Workspace, workspaceByItem } from "../../store/repositories/workspaces.ts";
import { commandFor } from "../names.ts";
import { examine, sampleOf } from "./examine.ts";
import { writeMarker } from "./marker.ts";
import { mergeOwnWork, type OwnWork } from "./own-work.ts";
import { type Rebuilder, type Rebuilding, rebuilder, withUnmerged } from "./rebuild.ts";
import { replay, writePicks } from "./replay.ts";

export interface CatchUp {
  readonly head: string;
  /** Whether the item's commits were made anew. */
  readonly isRestacked?: boolean;
  /** Whether that head was made for this workspace, and is not simply the target's or a parent's. */
  readonly isOwn?: boolean;
  /** The merge that is left to resolve, on that head. */
  readonly stopped?: { readonly conflict: Conflict; readonly other: string; readonly message: string };
  /** Set when a `[[regenerate]]` rule has run. */
  readonly rebuilding?: Rebuilding;
}

interface Move {
  readonly own: Pick<OwnWork, "head" | "bases" | "isPlain">;
  readonly onto: string;
  /** The name of `onto`. */
  readonly name: string;
  /** The commits that the work is to leave. */
  readonly leaves: readonly string[];
}

interface Request {
  readonly binding: Binding;
  readonly workspace: Workspace;
  readonly tip: string;
  readonly signal?: AbortSignal;
}

interface Setting extends Request {
  readonly rules: Rebuilder;
}

const mergeWork = ({ binding, rules }: Setting, own: OwnWork, onto: string): Promise<Merge> =>
  rules.merge(onto, (rebuilt) => mergeOwnWork(binding, own, onto, rebuilt));

const mergePlainly = ({ binding: { git, host }, rules }: Setting, ours: string, theirs: string): Promise<Merge> =>
  rules.merge(ours, (rebuilt) => mergeCommits(git, { ours, theirs, rebuilt, scratch: host.paths.scratch }));

/** Adds a merge commit, or stops at the conflict. */
async function mergeIn(
  { binding, workspace, rules }: Setting,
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
    const commit = { tree: merge.tree, parents: [head, other], message, author: committerOf(config) };
    return { head: await writeCommit(git, { ...commit, signed: await signsLandings(host) }), isOwn: true };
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
  if (rules.outcome()?.failure)
    return { head, stopped: { conflict: await withUnmerged(git, turned, merge.paths, [head, onto]), other, message } };
  return { head, stopped: { conflict: turned.kind === "conflict" ? turned : merge, other, message } };
}

async function restack(
  { binding, workspace, rules }: Setting,
  own: OwnWork,
  onto: string,
  tree: string,
): Promise<CatchUp> {
  const regenerated = rules.outcome()?.regenerated ?? [];
  const picks = await replay(binding, own, { onto, tree, title: workspace.item, regenerated });
  return {
    head: await writePicks(binding.git, picks, onto, committerOf(binding.config), await signsLandings(binding.host)),
    isRestacked: true,
    isOwn: picks.length > 0,
  };
}

/** The parent's new head, with all else that the work stands on, such as a later tip of the target. */
async function newBase(setting: Setting, own: OwnWork, parent: Parent, head: string): Promise<string> {
  const { git } = setting.binding;
  let base = head;
  for (const other of own.bases.filter((id) => id !== parent.head)) {
    if (await isAncestor(git, other, base)) continue;
    const merge = await mergePlainly(setting, other, base);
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
      const merge = await mergePlainly(setting, now, head);
      return mergeIn(
        setting,
        { own: { head, bases: [], isPlain: true }, onto: now, name: live.branch, leaves: [] },
        merge,
      );
    }
    await warnOfDropped(setting, parent, now, head);
    const onto = await newBase(setting, own, parent, now);
    const merge = await mergeWork(setting, own, onto);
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
  const merge = await mergeWork(setting, own, tip);
  return merge.kind === "clean" && restacks
    ? restack(setting, own, tip, merge.tree)
    : mergeIn(setting, { own, onto: tip, name: workspace.target, leaves }, merge);
}

/** First the parents, then the target. With `unstack` the work leaves its parents. */
export async function catchUp(request: Request, from: string, unstack: boolean): Promise<CatchUp> {
  const { binding, workspace, tip, signal } = request;
  const setting = { ...request, rules: rebuilder(binding, workspace.target, tip, signal) };
  const done = new Set<string>();
  let state: CatchUp = { head: from };
  while (!unstack && !state.stopped) {
    const next = await followParent(setting, state.head, done);
    if (!next) break;
    state = { ...state, ...next };
  }
  if (!state.stopped) state = { ...state, ...(await followTarget(setting, state.head, unstack)) };
  return { ...state, rebuilding: setting.rules.outcome() };
}
