// A throwaway checkout for one run. Only the runner may lease a place, and `update` runs in the user's own process.
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { writeSubmodules } from "../../git/checkout/submodule-files.ts";
import { fetchLfsObjects, untrustedGit } from "../../git/checkout/untrusted-checkout.ts";
import { blameCheckout } from "../../git/checkout/unusable-tree.ts";
import { checkOut } from "../../git/checkout/worktrees.ts";
import { configValue } from "../../git/config.ts";
import { type Git, joinRecords, splitRecords } from "../../git/git.ts";
import { usesLfs } from "../../git/remote/lfs.ts";
import { makeFolder, realPath } from "../../host/files/files.ts";
import { MINUTE } from "../../host/values/duration.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Stage } from "../executors/executor.ts";

export interface Checkout {
  readonly stage: Omit<Stage, "target" | "base">;
  readonly git: Git;
}

/** A run may leave a pipe where git expects a file. */
const BOUNDED = { timeoutMs: 10 * MINUTE };

/** It is not registered in the rig, so removing `folder` removes all of it. Throws `UnusableTree` as a place does. */
export async function checkOutAside(binding: Binding, folder: string, head: string): Promise<Checkout> {
  const { host, config, remote, rig } = binding;
  const part = (name: string): string => realPath(makeFolder(join(folder, name)));
  const [gitDir, workTree] = [part("git"), part("tree")];
  writeFileSync(join(gitDir, "HEAD"), `${head}\n`);
  writeFileSync(join(gitDir, "commondir"), `${binding.gitDir}\n`);
  writeFileSync(join(workTree, ".git"), `gitdir: ${gitDir}\n`);
  const git = untrustedGit(host.env, binding.git, binding.gitDir, { gitDir, workTree });
  if (await usesLfs(binding.git, head)) await fetchLfsObjects(binding.git, remote, head);
  await checkOut(git, head).catch((error) => blameCheckout(binding.git, head, error));
  const url = configValue(config, `remote.${remote}.url`) ?? rig.url;
  await writeSubmodules(host.env, part("submodules"), {
    git: binding.git,
    config,
    url,
    commit: head,
    folder: workTree,
  });
  return { git, stage: { kind: "place", folder: workTree, gitDir, head, scratch: part("scratch") } };
}

/** The files that are neither tracked nor ignored, with one character for each byte. */
export async function newFilesIn({ git }: Checkout): Promise<string[]> {
  const { bytes } = await git.expect(["ls-files", "-z", "--others", "--exclude-standard"], [0], BOUNDED);
  // A repository that the run made is listed as a folder.
  return splitRecords(bytes.toString("latin1")).filter((path) => !path.endsWith("/"));
}

/** The tree that was checked out, with only these paths as they are now. */
export async function treeWith({ git }: Checkout, paths: readonly string[]): Promise<string> {
  const options = {
    ...BOUNDED,
    input: Buffer.from(joinRecords(paths), "latin1"),
    config: { "core.safecrlf": "false" },
  };
  await git.run(["update-index", "--add", "--remove", "--replace", "-z", "--stdin"], options);
  return git.run(["write-tree"]);
}
