// Everything that deleting a copy would lose or break. A probe that fails throws, and so never clears a copy.
import { existsSync } from "node:fs";
import { dirname, join, relative, resolve } from "node:path";
import type { Git } from "../../git/git.ts";
import { gitDirsOf, inspect, refsOf, tipsOf, unreached } from "../../git/inspect.ts";
import { listFolder, readText } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { isInside } from "../../host/paths.ts";
import { shortSha, someOf } from "../../host/values/text.ts";
import type { Probe } from "./probe.ts";
import type { Keeper, Original } from "./recognise.ts";
import { findRepositories } from "./search.ts";

export interface Surroundings {
  readonly probes: readonly Probe[];
  readonly originals: readonly Original[];
  readonly unreadable: readonly string[];
}

const HALFWAY = ["MERGE_HEAD", "rebase-merge", "rebase-apply", "CHERRY_PICK_HEAD", "REVERT_HEAD", "sequencer"];

const listed = (label: string, names: readonly string[]): string[] =>
  names.length > 0 ? [`${label}: ${someOf(names)}`] : [];

/** A branch is known by its name, and its commits are checked apart. Any other ref must be the very same. */
function knows({ refs }: Keeper, ref: string, object: string): boolean {
  if (!ref.startsWith("refs/heads/")) return refs.get(ref) === object;
  return (
    refs.has(ref) || [...refs.keys()].some((other) => other.replace(/^refs\/remotes\/[^/]+/, "refs/heads") === ref)
  );
}

/** The copy's own remote-tracking refs prove nothing: the canonical may have dropped those branches since. */
async function uniqueHistory(git: Git, keepers: readonly Keeper[]): Promise<string[]> {
  const refs = [...(await refsOf(git))]
    .filter(([ref, object]) => !ref.startsWith("refs/remotes/") && !keepers.some((one) => knows(one, ref, object)))
    .map(([ref]) => ref);
  let commits = await tipsOf(git);
  for (const keeper of keepers) if (commits.length > 0) commits = await unreached(keeper.git, commits, "any");
  const wereFetched = commits.length > 0 && (await unreached(git, commits, "remotes")).length === 0;
  const label = wereFetched
    ? "commits that its remote had and the rig lacks (run `slipway rig sync`, then audit again)"
    : "commits that the rig lacks";
  return [...listed("refs that the rig lacks", refs), ...listed(label, commits.map(shortSha))];
}

/** A copied git dir also lists the original's worktrees, which do not depend on it. */
function dependentWorktrees(gitDir: string): string[] {
  return listFolder(join(gitDir, "worktrees")).flatMap((name) => {
    const own = join(gitDir, "worktrees", name);
    const folder = dirname(resolve(own, readText(join(own, "gitdir"))?.trimEnd() ?? ".git"));
    const other = existsSync(join(folder, ".git")) ? gitDirsOf(folder).gitDir : own;
    return other !== own && existsSync(other) ? [] : [folder];
  });
}

/** Also of submodules that are no longer checked out. Their remote-tracking refs are all that is known of them. */
async function submoduleWork(host: Host, gitDir: string): Promise<string[]> {
  const modules = join(gitDir, "modules");
  if (!existsSync(modules)) return [];
  const { found, unreadable } = findRepositories([modules]);
  const withWork = [...unreadable];
  for (const { path } of found) {
    const { git } = await inspect(host.env, { gitDir: path, workTree: path });
    const commits = await unreached(git, await tipsOf(git), "remotes");
    if (commits.length > 0 || dependentWorktrees(path).length > 0) withWork.push(path);
  }
  return withWork.map((path) => relative(modules, path));
}

function dependents(path: string, { probes, originals }: Surroundings): string[] {
  const within = (other: string | undefined): boolean => other !== undefined && isInside(other, path);
  const clones = probes.filter((other) => !within(other.path) && [other.commonDir, ...other.borrows].some(within));
  const rigs = originals.filter(
    ({ identity, keepers }) => within(identity) || keepers.some(({ needs }) => needs.some(within)),
  );
  return [...clones.map((other) => other.path), ...rigs.map(({ name }) => `the rig ${name}`)];
}

export async function uniqueWork(host: Host, copy: Probe, original: Original, around: Surroundings): Promise<string[]> {
  const { path, git, gitDir, files } = copy;
  if (!git || !gitDir || !files) throw new Error(copy.failure);
  const inner = around.probes.filter(
    (other) => other !== copy && isInside(other.path, path) && !isInside(other.gitDir ?? "", join(gitDir, "modules")),
  );
  const below = (paths: readonly string[]): string[] =>
    paths.filter((other) => isInside(other, path)).map((other) => relative(path, other));
  return [
    ...(original.rig ? [] : [`the rig ${original.name} is not registered, so this may be its only clone`]),
    ...(gitDir === join(path, ".git") ? [] : [`its repository is elsewhere, in ${gitDir}`]),
    ...listed("uncommitted files", files.changed),
    ...listed("ignored files", files.ignored),
    ...(await uniqueHistory(git, original.keepers)),
    ...listed(
      "an operation that stopped halfway",
      HALFWAY.filter((name) => existsSync(join(gitDir, name))),
    ),
    ...listed("work in submodules", await submoduleWork(host, gitDir)),
    ...listed("repositories inside it", below(inner.map((other) => other.path))),
    ...listed("unreadable folders", below(around.unreadable)),
    ...listed("needed by", [...new Set([...dependentWorktrees(gitDir), ...dependents(path, around)])]),
  ];
}
