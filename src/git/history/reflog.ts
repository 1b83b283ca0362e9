// What the reflogs say: where a commit was made, and what a ref used to be.
import { join } from "node:path";
import { readText } from "../../host/files/files.ts";

export interface RefMove {
  readonly from: string;
  readonly to: string;
  readonly reason: string;
}

/** Oldest first. */
export const readReflog = (gitDir: string, ref: string): RefMove[] =>
  [...(readText(join(gitDir, "logs", ref)) ?? "").matchAll(/^(\w+) (\w+) [^\t\n]*\t?(.*)$/gm)].map(
    ([, from = "", to = "", reason = ""]) => ({ from, to, reason }),
  );

const COMMITS =
  /^(commit|commit \((amend|initial|cherry-pick)\)|cherry-pick|revert|am|[^:]*\((pick|reword|squash|fixup|continue|edit)\)):/;
const MERGES = /^commit \(merge\):|^(merge|pull)\b[^:]*: Merge made by/;

/** The commits that were made in a worktree, oldest first. A fast-forward only brings in others' work. */
export const commitsMadeIn = (gitDir: string, { merges = false } = {}): string[] =>
  readReflog(gitDir, "HEAD")
    .filter(({ reason }) => COMMITS.test(reason) || (merges && MERGES.test(reason)))
    .map(({ to }) => to);

/**
 * What a ref was before. `revised`: only commits, amends, rebases and merges lie between, so it is still the same
 * work. `reset`: it has been pointed somewhere else since, which may begin other work.
 */
export type FormerHeads = ReadonlyMap<string, "revised" | "reset">;

export function formerHeads(gitDir: string, branch: string | undefined): FormerHeads {
  const heads = new Map<string, "revised" | "reset">();
  /** A reset to a head that the ref had before takes back only the moves since then. */
  let takenBackTo: string | undefined;
  for (const { from, to, reason } of readReflog(gitDir, branch ? `refs/heads/${branch}` : "HEAD").reverse()) {
    if (from === to) continue;
    if (reason.startsWith("checkout:")) break;
    if (!/^(commit|rebase|merge|pull|cherry-pick|revert|am|update)\b/.test(reason)) takenBackTo ??= to;
    if (from === takenBackTo) takenBackTo = undefined;
    if (!heads.has(from)) heads.set(from, takenBackTo ? "reset" : "revised");
  }
  return heads;
}

/** The names that a branch had before `git branch -m`. */
export const formerNames = (gitDir: string, branch: string): string[] =>
  readReflog(gitDir, `refs/heads/${branch}`).flatMap(
    ({ reason }) => /^Branch: renamed refs\/heads\/(\S+) to /.exec(reason)?.[1] ?? [],
  );
