// An item's own commits, made again in a line on another commit.

import type { Git } from "../../git/git.ts";
import { treeOf } from "../../git/history/history.ts";
import { type LoggedCommit, readCommits } from "../../git/history/log.ts";
import { type Person, writeCommit } from "../../git/objects/commits.ts";
import { withFilesOf } from "../../git/objects/edit-tree.ts";
import { mergeCommits, stalePaths } from "../../git/objects/merge.ts";
import type { Binding } from "../../rigs/binding.ts";
import { type Message, messageOf, messageText, squashedMessage } from "./messages.ts";
import type { OwnWork } from "./own-work.ts";

/** Each costs a merge. Any further commits are squashed into one. */
const REPLAYED_COMMITS = 1000;
const READ_COMMITS = 10_000;

export interface Replayed {
  readonly tree: string;
  readonly message: Message;
  readonly authorDate?: string;
  readonly date?: string;
}

/** Oldest first, and without merges. */
export const ownCommits = (git: Git, { commits }: OwnWork): Promise<LoggedCommit[]> =>
  readCommits(
    git,
    commits
      .filter(({ parents }) => parents.length < 2)
      .slice(0, READ_COMMITS)
      .map(({ id }) => id)
      .reverse(),
  );

interface Course {
  readonly onto: string;
  readonly tree: string;
  readonly title: string;
  /** Nothing runs for a single commit: where one meets the target's change of these files, it gets them from `tree`. */
  readonly regenerated: readonly string[];
}

/**
 * The commits that lead from `onto` to `tree`, which is the work merged as a whole. One that changes nothing there is
 * left out. From the first that does not apply by itself, as when a later merge resolved its conflict, they are squashed.
 */
export async function replay(
  { git, host }: Binding,
  own: OwnWork,
  { onto, tree, title, regenerated }: Course,
): Promise<Replayed[]> {
  const [commits, start] = await Promise.all([ownCommits(git, own), treeOf(git, onto)]);
  const picks: Replayed[] = [];
  const squashed = (rest: readonly LoggedCommit[]): Replayed => {
    const message = squashedMessage(rest, rest[0]?.subject || title);
    return { tree, message, authorDate: rest[0]?.authorDate, date: rest.at(-1)?.date };
  };
  async function apply({ id, parents }: LoggedCommit, ours: string): Promise<string | undefined> {
    const rebuilt = async (paths: readonly string[]) => paths.filter((path) => regenerated.includes(path));
    const request = { ours, theirs: id, bases: parents, attributes: start, rebuilt, scratch: host.paths.scratch };
    const merge = await mergeCommits(git, request);
    return merge.kind === "clean" ? withFilesOf(git, merge.tree, tree, stalePaths(merge)) : undefined;
  }
  for (const [index, commit] of commits.entries()) {
    const { parents, authorDate, date } = commit;
    const ours = picks.at(-1)?.tree ?? start;
    const [parent] = parents;
    if (!parent || index === REPLAYED_COMMITS) return [...picks, squashed(commits.slice(index))];
    const from = commits[index - 1]?.id === parent ? commits[index - 1]?.tree : await treeOf(git, parent);
    const next = from === ours ? commit.tree : await apply(commit, ours);
    if (!next) return [...picks, squashed(commits.slice(index))];
    if (next !== ours || commit.tree === from) picks.push({ tree: next, message: messageOf(commit), authorDate, date });
  }
  // A merge commit may have held changes of its own.
  const last = picks.pop();
  return last ? [...picks, { ...last, tree }] : tree === start ? [] : [squashed(commits)];
}

/** Returns the last commit. Without a `committer` the commits keep their dates, so the same picks give the same ids. */
export async function writePicks(
  git: Git,
  picks: readonly Replayed[],
  onto: string,
  committer?: Person,
  signed = false,
): Promise<string> {
  let last = onto;
  for (const { tree, message, authorDate, date } of picks) {
    const who = { author: message.author ?? committer, committer, authorDate, date: committer ? undefined : date };
    last = await writeCommit(git, { tree, parents: [last], message: messageText(message), ...who, signed });
  }
  return last;
}
