// What became of the work that an item has landed before.
import { changedPaths, contains, mergeBase, resolveCommit } from "../../git/history/history.ts";
import { revertedIn } from "../../git/history/log.ts";
import { commitsBetween } from "../../git/history/work.ts";
import { type Merge, mergeCommits } from "../../git/objects/merge.ts";
import type { SlipwayError } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { landedSubmission, landingsOf, type Submission } from "../../store/queue/submissions.ts";
import { workUndone } from "./objections.ts";
import type { Work } from "./work.ts";

export type Landed = Submission & { readonly commit: string };

export interface Earlier {
  /** Landings that count as never made, since their work is to land again. */
  readonly forgotten: readonly Landed[];
  /** The target before the first of those, when it still has their commits. */
  readonly before?: string;
  /** Landings to repeat first. The work has taken them in from the target, so they are no part of its difference. */
  readonly repeated: readonly Landed[];
  /** The last landing, when the head has left its commits. `isUnclear`: it may be new work, and not a new version. */
  readonly replaced?: { readonly landing: Landed; readonly isUnclear: boolean };
  readonly objection?: SlipwayError;
}

export const NO_EARLIER: Earlier = { forgotten: [], repeated: [] };

export const before = ({ landedOn, commit }: Landed): string => landedOn ?? `${commit}^`;

/** Makes a landing's change once more, on a commit or a tree. */
export const repeat = ({ git, host }: Binding, landing: Landed, onto: string): Promise<Merge> =>
  mergeCommits(git, { ours: onto, theirs: landing.commit, bases: [before(landing)], scratch: host.paths.scratch });

/** The paths that a merge would change in `onto`. One in conflict has been changed further there, so it is not among them. */
export async function lacking({ git }: Binding, onto: string, merge: Merge): Promise<string[]> {
  const paths = await changedPaths(git, onto, merge.tree);
  return merge.kind === "clean" ? paths : paths.filter((path) => !merge.paths.includes(path));
}

/** The latest first. Clients may share a branch's name, so there only the branch's own reflog counts. */
function landingsOfItem({ host, rig }: Binding, work: Work): Landed[] {
  const { head, workspaceId, target, lineage } = work;
  const all = landingsOf(host, { ...work, rigId: rig.id }).filter(
    (landing) => workspaceId !== null || landing.head === head || lineage.former?.[landing.head],
  );
  const same = all.length > 0 ? undefined : landedSubmission(host, rig.id, target, head);
  return (same ? [same] : all).filter((landing): landing is Landed => landing.commit !== null);
}

interface Loss {
  readonly landing: Landed;
  readonly paths: readonly string[];
}

/** The landings that a `git revert` names, where the work has not seen that revert, and nothing has undone it. */
async function reverted(
  binding: Binding,
  { head }: Work,
  ground: string,
  landings: readonly Landed[],
): Promise<Loss[]> {
  const named = await revertedIn(binding.git, ground, head);
  const losses: Loss[] = [];
  for (const landing of named.length > 0 ? landings : []) {
    if (!(await contains(binding.git, ground, landing.commit))) continue;
    const commits = await commitsBetween(binding.git, before(landing), landing.commit);
    if (!commits.some((commit) => named.some((id) => commit.startsWith(id)))) continue;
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

export async function earlierLandings(binding: Binding, work: Work, ground: string): Promise<Earlier> {
  const { git } = binding;
  const { head, lineage } = work;
  const landings = landingsOfItem(binding, work);
  const [last] = landings;
  if (!last || !(await resolveCommit(git, last.commit)) || !(await resolveCommit(git, last.head))) return NO_EARLIER;
  const [isOnTarget, isSeen, isHeld, reverts, touched] = await Promise.all([
    contains(git, ground, last.commit),
    contains(git, head, last.commit),
    contains(git, head, last.head),
    reverted(binding, work, ground, landings),
    changedPaths(git, before(last), last.commit),
  ]);
  /** Whether every file that the last landing changed is as it was before. */
  const lacksLast = async (commit: string | undefined): Promise<boolean> => {
    const changed = new Set(commit ? await changedPaths(git, before(last), commit) : touched);
    return touched.length > 0 && !touched.some((path) => changed.has(path));
  };
  const [isSame, isLeft] = [head === last.head, !isHeld && !isSeen];
  const isRevised = isLeft && lineage.former?.[last.head] === "revised";
  const isGone = await lacksLast(ground);
  // A rewound target has simply not got the work yet, and a new version of reverted work is meant to land whole.
  if (
    (!isOnTarget && ((isSame && isGone) || (isLeft && (await isOnNewHistory(binding, head, ground, last))))) ||
    (isLeft && isGone)
  )
    return { forgotten: [last], repeated: [], before: isOnTarget ? before(last) : undefined };

  async function lostOfLast(landing: Landed): Promise<readonly string[]> {
    // Others may well edit or delete a part of it, which matters only when this very work is asked about.
    if (isSame || (lineage.again && !isLeft)) return lacking(binding, ground, await repeat(binding, landing, ground));
    if (!isGone || (await lacksLast(head))) return [];
    return isSeen && isOnTarget && (await lacksLast(await mergeBase(git, head, ground))) ? [] : touched;
  }
  const paths = reverts.some(({ landing }) => landing === last) ? [] : await lostOfLast(last);
  const losses = [...(paths.length > 0 ? [{ landing: last, paths }] : []), ...reverts];
  const replaced = isLeft ? { landing: last, isUnclear: !isRevised && !lineage.again } : undefined;
  const [first, oldest] = [losses[0], losses.at(-1)?.landing];
  if (!first || !oldest) return { ...NO_EARLIER, replaced };
  if (!lineage.again) return { ...NO_EARLIER, replaced, objection: workUndone(work, first.landing, first.paths) };
  const forgotten = landings.slice(0, landings.indexOf(oldest) + 1);
  if (isSeen || !isHeld || (await contains(git, head, oldest.commit)))
    return { forgotten: [], repeated: losses.map(({ landing }) => landing).reverse(), replaced };
  return { forgotten, repeated: [], before: isOnTarget ? before(oldest) : undefined };
}
