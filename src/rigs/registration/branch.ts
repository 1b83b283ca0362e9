import { configValue, remotesOf } from "../../git/config.ts";
import { isBranchName, resolveCommit } from "../../git/history/history.ts";
import { currentBranch, type RemoteBranches, recordedBranch } from "../../git/remote/clones.ts";
import type { Repository } from "../../git/repository.ts";
import { refusal } from "../../host/errors.ts";

const USUAL = ["main", "master", "trunk"];

/** The rig's branch on a canonical that answered: the one asked for, else its HEAD, else the first guess it has. */
export function canonicalBranch(
  url: string,
  { head, tips }: RemoteBranches,
  wanted: string | undefined,
  guesses: readonly (string | undefined)[] = [],
): string {
  const names = [...tips.keys()];
  if (names.length === 0) {
    throw refusal("empty_canonical", `The canonical ${url} has no branch yet.`, "Push a first commit to it.");
  }
  const choices = wanted === undefined ? [head, ...guesses, ...USUAL, names.length === 1 && names[0]] : [wanted];
  const branch = choices.find((name) => name && tips.has(name));
  if (branch) return branch;
  const message = `The canonical ${url} has no ${wanted === undefined ? "default branch" : `branch "${wanted}"`}.`;
  throw refusal("unknown_branch", message, `Name one with \`--branch\`: ${names.slice(0, 10).join(", ")}.`);
}

/** What a hosted canonical starts from: the client's main line, whichever branch it is on today. */
export async function mainLine(
  { git, config }: Repository,
  root: string,
  wanted: string | undefined,
): Promise<{ branch: string; commit: string }> {
  const remotes = remotesOf(config)
    .map(({ name }) => name)
    .sort((a, b) => Number(b === "origin") - Number(a === "origin"));
  const recorded = await Promise.all(remotes.map((remote) => recordedBranch(git, remote)));
  const guesses = [...recorded, configValue(config, "init.defaultbranch"), ...USUAL, await currentBranch(git)];
  for (const branch of wanted === undefined ? guesses : [wanted]) {
    if (!branch || !(await isBranchName(git, branch))) continue;
    for (const folder of ["heads", ...remotes.map((remote) => `remotes/${remote}`)]) {
      const commit = await resolveCommit(git, `refs/${folder}/${branch}`);
      if (commit) return { branch, commit };
    }
  }
  if (wanted !== undefined)
    throw refusal("unknown_branch", `${root} has no branch "${wanted}".`, "Name one that `git branch` lists.");
  const commit = await resolveCommit(git, "HEAD");
  if (commit) return { branch: "main", commit };
  throw noCommits(root);
}

export const noCommits = (root: string): Error =>
  refusal("no_commits", `${root} has no commit yet.`, "Make one: `git commit --allow-empty -m Begin`.");
