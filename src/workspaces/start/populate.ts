import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { advanceSubmodules, hasSubmodules, registerSubmodules } from "../../git/checkout/submodules.ts";
import { gitIn } from "../../git/checkout/worktrees.ts";
import { usersHooksPath } from "../../git/refs/branch-guard.ts";
import { usesLfs } from "../../git/remote/lfs.ts";
import { explain } from "../../host/errors.ts";
import { readText } from "../../host/files/files.ts";
import { findProgram } from "../../host/processes/subprocess.ts";
import type { Binding } from "../../rigs/binding.ts";
import { withLock } from "../../store/processes/locks.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";
import { commandFor } from "../names.ts";
import { type CachePolicy, giveCaches } from "./caches.ts";
import { type Given, type Lack, lackOf } from "./dependencies.ts";
import { includeIgnoredFiles } from "./include.ts";

/** Checks out the submodules at `paths`, or all. One that is out of reach need not stop work on the rest. */
export async function fillSubmodules(binding: Binding, workspace: Workspace, paths: string[] = []): Promise<void> {
  if (!hasSubmodules(workspace.path)) return;
  const { host, rig, remote } = binding;
  const git = gitIn(binding.git, worktreeOf(binding, workspace));
  try {
    await withLock(host, `config-${rig.id}`, () => registerSubmodules(git, workspace.branch, remote));
    await advanceSubmodules(git, paths);
  } catch (error) {
    const mend = `Run \`git submodule update --init --recursive\` in ${workspace.path}.`;
    host.warn(`Not every submodule is checked out: ${explain(error).message}\n${mend}`);
  }
}

/** What the caller has read or done already. */
export interface Populated {
  readonly policy?: CachePolicy | undefined;
  readonly hasCaches?: boolean;
  readonly given?: Given;
}

/** Adds what a checkout of the commit leaves out, and tells what is amiss with its dependencies. */
export async function populate(
  binding: Binding,
  workspace: Workspace,
  known: Populated = {},
): Promise<Lack | undefined> {
  const { host, git } = binding;
  await fillSubmodules(binding, workspace);
  const lack =
    known.hasCaches && known.given
      ? lackOf(workspace.path, known.policy?.installs ?? [], known.given)
      : await giveCaches(binding, workspace, known.policy);
  await includeIgnoredFiles(binding, workspace);
  const mayUseLfs = readText(join(workspace.path, ".gitattributes"))?.includes("filter=lfs");
  if (mayUseLfs && !findProgram("git-lfs", host.env.PATH) && (await usesLfs(git, workspace.base)))
    host.warn(`git-lfs is not installed, so LFS files are pointers. Install it, then run \`git lfs pull\` there.`);
  return lack;
}

/** Git says nothing when its hooks folder is absent, and husky's is ignored, so no checkout brings it. */
export function warnOfMissingHooks({ config, host }: Binding, { item, path }: Workspace): void {
  const usesHusky = existsSync(join(path, ".husky"));
  const folder = usersHooksPath(config) ?? (usesHusky ? ".husky/_" : undefined);
  if (!folder || isAbsolute(folder) || folder.startsWith("~") || existsSync(join(path, folder))) return;
  const mend = `${commandFor("start", item, "--setup")} runs the toolchain step, which installs them.`;
  host.warn(`${folder} is missing from this workspace, so commits skip the repository's hooks. ${mend}`);
}
