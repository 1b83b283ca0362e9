// What became of the work that an item has landed before.
import { changedPaths, contains, mergeBase, resolveCommit } from "../../git/history/history.ts";
import { revertedIn } from "../../git/history/log.ts";
import { commitsBetween } from "../../git/history/work.ts";
import { type Merge, mergeCommits, type Rebuilt } from "../../git/objects/merge.ts";
import type { SlipwayError } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { landedSubmission, landingsOf, type Submission } from "../../store/queue/submissions.ts";
import { workUndone } from "./objections.ts";
import { aheadIn, type Ground, namesOf, type Work } from "./work.ts";

export type Landed = Submission & { readonly commit: string };

export interface Earlier {
  /** Landings that count as never made, since their work is to land again. */
  readonly forgotten: readonly Landed[];
  /** The target before the first of those, when it still has their commits. */
  readonly before?: string;
  /** Landings to repeat first. The work has taken them in from the target, so they are no part of its difference. */
  readonly repeated: readonly Landed[];
  /** Set when the head has left the commits of its last landing. */
  readonly replaced?: {
    readonly landing: Landed;
    /** The landings that the head has not taken in from the target, the latest first. */
    readonly versions: readonly Landed[];
    /** It may be new work, and not a new version. */
    readonly isUnclear: boolean;
  };
  readonly objection?: SlipwayError;
}

const NONE: Earlier = { forgotten: [], repeated: [] };

export const before = ({ landedOn, commit }: Landed): string => landedOn ?? `${commit}^`;

/** An item that landed inside another's submission has only a part of that commit. */
async function changeOf({ git, host }: Binding, landing: Landed): Promise<{ from: string; to: string }> {
  const { head, commit, lineage } = landing;
  if (!lineage.includedIn) return { from: before(landing), to: commit };
  // When it landed again, the target's history had its commits already.
  const first = landingsOf(host, landing).findLast((each): each is Landed => each.head === head && !!each.commit);
  const fork = await mergeBase(git, head, before(first ?? landing));
  return fork ? { from: fork, to: head } : { from: before(landing), to: commit };
}

/** Makes a landing's change once more, on a commit or a tree. */
export async function repeat(binding: Binding, landing: Landed, onto: string, rebuilt?: Rebuilt): Promise<Merge> {
  const { from, to } = await changeOf(binding, landing);
  return mergeCommits(binding.git, {
    ours: onto,
    theirs: to,
    bases: [from],
    rebuilt,
    scratch: binding.host.paths.scratch,
  });
}

/** The paths that a merge would change in `onto`. One in conflict has been changed further there, so it is not among them. */
export async function lacking({ git }: Binding, onto: string, merge: Merge): Promise<string[]> {
  const paths = await changedPaths(git, onto, merge.tree);
  return merge.kind === "clean" ? paths : paths.filter((path) => !merge.paths.includes(path));
}

/** The latest first, as far back as their commits are still in the rig. */
async function landingsOfItem({ host, rig, git }: Binding, work: Work): Promise<Landed[]> {
  const { head, workspaceId, target, lineage } = work;
  // Clients may share a branch's name, so there only the branch's own reflog counts.
  const all = namesOf(work)
    .flatMap((item) => landingsOf(host, { ...work, item, rigId: rig.id }))
    .filter((landing) => workspaceId !== null || landing.head === head || lineage.former?.[landing.head]);
  const same = all.length > 0 ? undefined : landedSubmission(host, rig.id, target, head);
  const landings = (same ? [same] : all).filter((landing): landing is Landed => landing.commit !== null);
  const [last] = landings;
  return last && (await resolveCommit(git, last.commit)) && (await resolveCommit(git, last.head)) ? landings : [];
}

/** The first of some landings, up to one that a commit has. */
async function upToSeen({ git }: Binding, landings: readonly Landed[], commit: string): Promise<Landed[]> {
  const unseen: Landed[] = [];
  for (const landing of landings) {
    if (!(await resolveCommit(git, landing.commit)) || (await contains(git, commit, landing.commit))) break;
    unseen.push(landing);
  }
  return unseen;
}

/** The latest landings, as one change. */
interface Span {
  readonly landings: readonly Landed[];
  readonly paths: readonly string[];
  /** Whether every file that they changed is, in some commit, as it was before them. */
  isMissingFrom(commit: string | undefined): Promise<boolean>;
}

/** By the target's names for them: it may have renamed a file that an included item changed. */
async function pathsOf(binding: Binding, landing: Landed): Promise<string[]> {
  const from = before(landing);
  const to = landing.lineage.includedIn ? (await repeat(binding, landing, from)).tree : landing.commit;
  return changedPaths(binding.git, from, to);
}

function spanOf({ git }: Binding, landings: readonly Landed[], pathsOfEach: readonly string[][]): Span {
  const paths = [...new Set(pathsOfEach.flat())];
  async function isMissingFrom(commit: string | undefined): Promise<boolean> {
    if (!commit || paths.length === 0) return false;
    const changed = new Set(await changedPaths(git, before(landings.at(-1) as Landed), commit));
    return !paths.some((path) => changed.has(path));
  }
  return { landings, paths, isMissingFrom };
}

/** The last landing, with those before it that a force push took away together with it, if nothing is left of them. */
async function goneFrom(binding: Binding, ground: string, landings: readonly Landed[]): Promise<Span | undefined> {
  const latest = landings.slice(0, Math.max(1, (await upToSeen(binding, landings, ground)).length));
  const pathsOfEach = await Promise.all(latest.map((landing) => pathsOf(binding, landing)));
  for (let count = latest.length; count > 0; count--) {
    const span = spanOf(binding, latest.slice(0, count), pathsOfEach.slice(0, count));
    if (await span.isMissingFrom(ground)) return span;
  }
  return undefined;
}

interface Loss {
  readonly landing: Landed;
  readonly paths: readonly string[];
}

/** The landings that a `git revert` names, if neither the work nor its last landing has seen it, and it still holds. */
async function reverted(
  binding: Binding,
  { head }: Work,
  ground: string,
  landings: readonly Landed[],
): Promise<Loss[]> {
  const named = await revertedIn(binding.git, ground, [head, landings[0]?.commit ?? head]);
  const losses: Loss[] = [];
  for (const landing of named.length > 0 ? landings : []) {
    if (!(await resolveCommit(binding.git, landing.commit))) continue;
    const commits = await commitsBetween(binding.git, before(landing), landing.commit);
    if (!commits.some((commit) => named.some((id) => commit.startsWith(id)))) continue;
    if (!(await contains(binding.git, ground, landing.commit))) continue;
    const paths = await changedPaths(binding.git, ground, (await repeat(binding, landing, ground)).tree);
    if (paths.length > 0) losses.push({ landing, paths });
  }
  return losses;
}

/** After a force push rewrote a landing: whether the head has taken in what the target has in its place. */
async function isOnNewHistory({ git }: Binding, head: string, ground: string, landing: Landed): Promise<boolean> {
  const fork = await mergeBase(git, head, ground);
  return fork !== undefined && !(await contains(git, landing.commit, fork));
}

/** Then that earlier head has had to answer for what landed before it. */
async function followsOwnHead({ git, host }: Binding, work: Work, ground: Ground): Promise<boolean> {
  for (const { item, workspaceId, head } of aheadIn(host, ground)) {
    const isOfItem = workspaceId === work.workspaceId && namesOf(work).includes(item);
    if (isOfItem && (await contains(git, work.head, head))) return true;
  }
  return false;
}

export async function earlierLandings(binding: Binding, work: Work, on: Ground): Promise<Earlier> {
  const { git } = binding;
  const [{ head, lineage }, ground] = [work, on.commit];
  const landings = await landingsOfItem(binding, work);
  const [last] = landings;
  if (!last || (await followsOwnHead(binding, work, on))) return NONE;
  const [isOnTarget, isSeen, isHeld, reverts, gone] = await Promise.all([
    contains(git, ground, last.commit),
    contains(git, head, last.commit),
    contains(git, head, last.head),
    reverted(binding, work, ground, landings),
    goneFrom(binding, ground, landings),
  ]);
  const [isSame, isLeft] = [head === last.head, !isHeld && !isSeen];
  const forget = (forgotten: readonly Landed[]): Earlier => ({
    ...NONE,
    forgotten,
    before: isOnTarget ? before(forgotten.at(-1) as Landed) : undefined,
  });
  // A rewound target has simply not got the work yet, and a new version of reverted work is meant to land whole.
  if (gone && (isLeft || (isSame && !isOnTarget))) return forget(gone.landings);
  if (isLeft && !isOnTarget && (await isOnNewHistory(binding, head, ground, last))) return forget([last]);

  async function lostOfLatest(landing: Landed): Promise<Loss[]> {
    const isAsked = isSame || (lineage.again && !isLeft);
    if (gone) {
      const knows =
        (await gone.isMissingFrom(head)) ||
        (isSeen && isOnTarget && (await gone.isMissingFrom(await mergeBase(git, head, ground))));
      return isAsked || !knows ? gone.landings.map((each) => ({ landing: each, paths: gone.paths })) : [];
    }
    // Others may well edit or delete a part of it, which matters only when this very work is asked about.
    const differing = isAsked ? await lacking(binding, ground, await repeat(binding, landing, ground)) : [];
    // An included item's change has its own version of a regenerated file, which the target never had.
    const { includedIn, regenerated = [] } = landing.lineage;
    const paths = differing.filter((path) => !(includedIn && regenerated.includes(path)));
    return paths.length > 0 ? [{ landing, paths }] : [];
  }
  const losses = [...(reverts.some(({ landing }) => landing === last) ? [] : await lostOfLatest(last)), ...reverts];
  const isUnclear = lineage.former?.[last.head] !== "revised" && !lineage.again;
  const replaced = isLeft ? { landing: last, versions: await upToSeen(binding, landings, head), isUnclear } : undefined;
  const [first, oldest] = [losses[0], losses.at(-1)?.landing];
  if (!first || !oldest) return { ...NONE, replaced };
  if (!lineage.again) return { ...NONE, replaced, objection: workUndone(work, first.landing, first.paths) };
  if (isSeen || !isHeld || (await contains(git, head, oldest.commit)))
    return { forgotten: [], repeated: losses.map(({ landing }) => landing).reverse(), replaced };
  return forget(landings.slice(0, landings.indexOf(oldest) + 1));
}
