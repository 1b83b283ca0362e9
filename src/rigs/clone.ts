import { existsSync, statSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { Git } from "../git/git.ts";
import { askWorkTree, isPartial, isShallow } from "../git/remote/clones.ts";
import { findCheckout, openRepository, type Repository, whyNoRepository } from "../git/repository.ts";
import { refusal } from "../host/errors.ts";
import { realPath } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import { shellWord } from "../host/values/text.ts";

/** A working clone that the user pointed to. It may become a rig, or stay a client. */
export interface Clone extends Repository {
  readonly root: string;
  readonly gitDir: string;
  readonly commonDir: string;
}

export const gitCommand = (folder: string, words: string): string => `\`git -C ${shellWord(folder)} ${words}\``;

async function notAClone(host: Host, folder: string, gitDir: string | undefined): Promise<Error> {
  const git = new Git(host.env, { cwd: folder });
  if (gitDir && (await askWorkTree(git)).bare) {
    const hint = gitDir.endsWith("/.git")
      ? `If it does have files, run ${gitCommand(folder, "config core.bare false")}.`
      : `It is welcome as a canonical: \`slipway rig add ${shellWord(pathToFileURL(gitDir).href)}\` clones a rig from it.`;
    return refusal("bare_repository", `${folder} is a bare repository, and a rig needs a work tree.`, hint);
  }
  const words = gitDir ? "it is inside a git dir" : await whyNoRepository(git);
  const hint = "Name the root of a clone, or make a repository there with `git init` and a first commit.";
  return refusal("not_a_repository", `${folder} is not in a working clone: ${words}`, hint);
}

/** The clone that holds a folder. */
export async function openClone(host: Host, folder: string): Promise<Clone> {
  if (!existsSync(folder) || !statSync(folder).isDirectory()) {
    throw refusal("no_such_folder", `There is no folder ${folder}.`, "Name the root of a clone, or a URL to clone.");
  }
  const checkout = await findCheckout(host.env, folder);
  if (!checkout?.root) throw await notAClone(host, folder, checkout?.gitDir);
  const [root, gitDir, commonDir] = [realPath(checkout.root), realPath(checkout.gitDir), realPath(checkout.commonDir)];
  return { ...(await openRepository(host.env, { gitDir, workTree: root })), root, gitDir, commonDir };
}

/** Merges need the history, and a sandbox cannot fetch missing objects. */
export function requireWholeHistory({ root, commonDir, config }: Clone): void {
  const orClone = "let Slipway make its own clone with `slipway init --remote NAME`";
  if (isShallow(commonDir)) {
    const hint = `Run ${gitCommand(root, "fetch --unshallow")}, or ${orClone}.`;
    throw refusal("shallow_clone", `${root} is a shallow clone, and merges need the history.`, hint);
  }
  if (isPartial(config)) {
    const hint = `Clone it again without \`--filter\`, or ${orClone}.`;
    throw refusal("partial_clone", `${root} is a partial clone, so it lacks objects that checks need.`, hint);
  }
}
