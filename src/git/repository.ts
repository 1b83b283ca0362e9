import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { logIgnored } from "../host/debug.ts";
import { readText, realPath } from "../host/files/files.ts";
import type { Environment } from "../host/host.ts";
import { findProgram } from "../host/processes/subprocess.ts";
import { gitDirAt } from "./checkout/worktrees.ts";
import { type GitConfig, inertDrivers, readConfig } from "./config.ts";
import { Git, type GitLocation, gitWords } from "./git.ts";

export interface Repository {
  /** Runs no filter or merge driver that could be a tree's own code. */
  readonly git: Git;
  readonly config: GitConfig;
}

export interface Checkout {
  /** `undefined` outside a work tree: in a bare repository, or inside `.git`. */
  readonly root: string | undefined;
  readonly gitDir: string;
  /** The git dir that all worktrees of the repository share. */
  readonly commonDir: string;
}

export async function openRepository(env: Environment, location: GitLocation): Promise<Repository> {
  const plain = new Git(env, location);
  const config = await readConfig(plain);
  return { git: plain.at(location, inertDrivers(config, findProgram("git-lfs", env.PATH) !== undefined)), config };
}

/** The repository that holds a folder, as git finds it. */
export async function findCheckout(env: Environment, folder: string): Promise<Checkout | undefined> {
  const args = ["rev-parse", "--path-format=absolute", "--git-dir", "--git-common-dir", "--show-toplevel"];
  const git = new Git(env, { cwd: folder });
  const [gitDir, commonDir, root] = (await git.attempt(args)).stdout.split("\n");
  // `rev-parse` prints a flag that it does not know.
  if (gitDir === args[1]) await git.refuseIfOld();
  return gitDir && commonDir ? { root: root || undefined, gitDir, commonDir } : undefined;
}

/** As `findCheckout` and with no process, for the top folder of a whole checkout. It heeds no setting of git's. */
export function checkoutAtTop(folder: string): Checkout | undefined {
  try {
    const [root, gitDir] = [realPath(folder), gitDirAt(folder)];
    const commonDir = realPath(resolve(gitDir, readText(join(gitDir, "commondir"))?.trimEnd() ?? "."));
    const hasHead = /^(ref: refs\/|[0-9a-f]{40})/.test(readText(join(gitDir, "HEAD")) ?? "");
    const isWhole = hasHead && ["objects", "refs"].every((name) => existsSync(join(commonDir, name)));
    return isWhole ? { root, gitDir, commonDir } : undefined;
  } catch (error) {
    logIgnored("git is asked about the folder", error);
    return undefined;
  }
}

export const whyNoRepository = async (git: Git): Promise<string> => gitWords(await git.attempt(["rev-parse"]));
