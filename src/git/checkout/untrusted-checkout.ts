// Checking out a candidate, whose `.lfsconfig` must not choose where the host reads from.
import { pathToFileURL } from "node:url";
import { fault, refusal } from "../../host/errors.ts";
import type { Environment } from "../../host/host.ts";
import { Git, type GitLocation, gitWords, LITERAL_PATHS, type Overrides } from "../git.ts";
import { UnusableTree } from "./unusable-tree.ts";

const EVERY_LFS_FILE: Overrides = {
  "lfs.fetchinclude": "",
  "lfs.fetchexclude": "",
  "lfs.fetchrecentalways": "false",
  "lfs.skipdownloaderrors": "false",
};

/** No setting may hide a changed file, or give a run other files than the tree has. */
const EXACT: Overrides = {
  "core.checkStat": "default",
  "core.trustCtime": "true",
  "core.ignoreStat": "false",
  "core.sparseCheckout": "false",
  "core.splitIndex": "false",
};

/** Git for a candidate's files. It takes LFS objects from `commonDir` only, so call `fetchLfsObjects` first. */
export function untrustedGit(env: Environment, owner: Git, commonDir: string, location: GitLocation): Git {
  const overrides = { ...owner.overrides, ...EXACT, ...EVERY_LFS_FILE, "lfs.url": pathToFileURL(commonDir).href };
  return new Git({ ...env, GIT_LFS_SKIP_SMUDGE: undefined }, location, overrides);
}

/** Downloads the LFS objects of a commit that are not here yet. `git` must not be in that commit's checkout. */
export async function fetchLfsObjects(git: Git, remote: string, commit: string): Promise<void> {
  if (!git.overrides["filter.lfs.process"]) {
    const hint = "Install git-lfs, then run `slipway stop` and try again.";
    throw refusal("lfs_missing", "The repository keeps files in Git LFS, but git-lfs is not on PATH.", hint);
  }
  const result = await git.attempt(["lfs", "fetch", remote, commit], { config: EVERY_LFS_FILE });
  if (result.status === 0) return;
  const words = gitWords(result);
  if (/missing object|Object does not exist|\[404\]/i.test(words)) {
    throw new UnusableTree(`A Git LFS file has no object, here or on the remote. Add the file again.\n${words}`);
  }
  throw fault("lfs_failed", `Git LFS could not fetch: ${words}`, "Check the network and your git credentials.");
}

/** Rereads the files whose recorded times are out of date, so that a checkout leaves the unchanged ones alone. */
export async function refreshIndex(git: Git): Promise<void> {
  await git.expect(
    ["update-index", "-q", "--ignore-submodules", "--ignore-missing", "--unmerged", "--refresh"],
    [0, 1],
  );
}

/** Git compares every entry with every path, so past this many a whole refresh is faster. */
const FEW = 50;

/** Tells the index the new times of some files, whose content is as it was. */
export async function refreshPaths(git: Git, paths: readonly string[]): Promise<void> {
  if (paths.length === 0) return;
  const options = { env: LITERAL_PATHS };
  // Git refuses a path that its index lacks, such as a submodule's file.
  if (paths.length <= FEW && (await git.attempt(["add", "--refresh", "--", ...paths], options)).status === 0) return;
  await refreshIndex(git);
}
