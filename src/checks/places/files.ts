// Giving a place the files of a commit, and nothing else.
import { basename, join } from "node:path";
import { GITMODULES, pointerPaths, writeSubmodules } from "../../git/checkout/submodule-files.ts";
import { areFewAndPlain, switchPaths } from "../../git/checkout/switch-paths.ts";
import { fetchLfsObjects, refreshIndex, refreshPaths, untrustedGit } from "../../git/checkout/untrusted-checkout.ts";
import { blameCheckout } from "../../git/checkout/unusable-tree.ts";
import {
  checkOut,
  gitDirOf,
  linkWorktree,
  registerWorktree,
  setHead,
  switchTree,
  type Worktree,
} from "../../git/checkout/worktrees.ts";
import { configValue } from "../../git/config.ts";
import type { Git } from "../../git/git.ts";
import { changedPaths } from "../../git/history/history.ts";
import { listTree, MODE } from "../../git/objects/trees.ts";
import { usesLfs } from "../../git/remote/lfs.ts";
import { makeFolder } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Binding } from "../../rigs/binding.ts";
import { removeTraces } from "./scrub.ts";
import { afterWriting, type Build, type Stamps, stampFiles } from "./stamps.ts";

export interface Place {
  /** Holds the worktree and all else that belongs to the place, so that one rename removes it. */
  readonly folder: string;
  readonly worktree: Worktree;
}

/** What an untouched place holds. */
export interface Contents {
  readonly commit: string;
  readonly lfs: boolean;
  /** The paths that `.gitmodules` lists. */
  readonly submodules: readonly string[];
  /** The times of its files, where they are known. */
  readonly stamps?: Stamps;
}

const gitOf = ({ host, git, gitDir }: Binding, { worktree }: Place): Git =>
  untrustedGit(host.env, git, gitDir, { gitDir: gitDirOf(worktree), workTree: worktree.path });

function fillSubmodules({ host, git, config, remote, rig }: Binding, place: Place, commit: string): Promise<string[]> {
  const url = configValue(config, `remote.${remote}.url`) ?? rig.url;
  const parent = { git, config, url, commit, folder: place.worktree.path };
  return writeSubmodules(host.env, join(place.folder, "submodules"), parent);
}

export async function fillPlace(binding: Binding, place: Place, commit: string): Promise<Contents> {
  const lfs = await usesLfs(binding.git, commit);
  if (lfs) await fetchLfsObjects(binding.git, binding.remote, commit);
  registerWorktree(place.worktree, { detached: commit });
  await checkOut(gitOf(binding, place), commit).catch((error) => blameCheckout(binding.git, commit, error));
  return { commit, lfs, submodules: await fillSubmodules(binding, place, commit) };
}

/** Whether a switch gives what a fresh checkout would. Git does not rewrite a file whose attributes alone changed. */
export const canSwitch = (changed: readonly string[]): boolean =>
  !changed.some((path) => basename(path).toLowerCase() === ".gitattributes");

export const changesTo = async (binding: Binding, from: Contents, commit: string): Promise<string[]> =>
  from.commit === commit ? [] : changedPaths(binding.git, from.commit, commit);

/** Writes only the `changed` paths. */
export async function switchPlace(
  binding: Binding,
  place: Place,
  from: Contents,
  to: { commit: string; changed: readonly string[] },
): Promise<Contents> {
  const { commit, changed } = to;
  const refill = changed.some((path) => path === GITMODULES || from.submodules.includes(path));
  for (const path of refill ? await pointerPaths(binding.git, from.commit, from.submodules) : []) {
    moveToTrash(binding.host, join(place.worktree.path, path));
    makeFolder(join(place.worktree.path, path));
  }
  if (changed.length > 0) {
    if (from.lfs) await fetchLfsObjects(binding.git, binding.remote, commit);
    const git = gitOf(binding, place);
    if (!refill && areFewAndPlain(changed)) await switchPaths(git, commit, changed);
    else await switchTree(git, from.commit, commit);
  }
  setHead(place.worktree, { detached: commit });
  if (refill) return { commit, lfs: from.lfs, submodules: await fillSubmodules(binding, place, commit) };
  return { ...from, commit, stamps: from.stamps && afterWriting(from.stamps, changed) };
}

/** Gives the files the times that are right beside these builds' outputs. */
export async function stampPlace(binding: Binding, place: Place, contents: Contents, builds: readonly Build[]) {
  const { stamps, touched } = stampFiles(place.worktree.path, contents.stamps, builds);
  await refreshPaths(gitOf(binding, place), touched);
  return stamps;
}

/** Undoes all that was done to a place since a moment of its file system's clock. */
export async function scrubPlace(binding: Binding, place: Place, contents: Contents, since: bigint): Promise<void> {
  const { commit } = contents;
  const files = (await listTree(binding.git, commit)).filter(({ mode }) => mode !== MODE.submodule);
  const aside = makeFolder(join(place.folder, "traces"));
  removeTraces(place.worktree.path, { files: files.map(({ path }) => path), since, aside });
  moveToTrash(binding.host, aside);
  linkWorktree(place.worktree);
  setHead(place.worktree, { detached: commit });
  const git = gitOf(binding, place);
  await refreshIndex(git);
  await checkOut(git, commit);
  if (contents.submodules.length > 0) await fillSubmodules(binding, place, commit);
}
