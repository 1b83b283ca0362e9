import { existsSync } from "node:fs";
import { join } from "node:path";
import { readText } from "../../host/files/files.ts";
import type { ProgramResult } from "../../host/processes/subprocess.ts";
import { SECOND } from "../../host/values/duration.ts";
import { configFlag, configValue, type GitConfig, subsections } from "../config.ts";
import { type Git, type GitOptions, objectFormatFor } from "../git.ts";

export interface Login {
  readonly user: string;
  readonly password: string;
}

export interface RemoteBranches {
  /** The branch that the remote's HEAD names, if it exists. */
  readonly head: string | undefined;
  readonly tips: ReadonlyMap<string, string>;
}

/** Answers for one origin only, from variables. The user's own helpers are off, so none of them stores it. */
function loginOptions(url: string, login: Login | undefined): GitOptions {
  if (!login) return {};
  const helper = `!f() { printf 'username=%s\\npassword=%s\\n' "$SLIPWAY_GIT_USER" "$SLIPWAY_GIT_PASSWORD"; }; f`;
  return {
    config: { "credential.helper": "", [`credential.${new URL(url).origin}.helper`]: helper },
    env: { SLIPWAY_GIT_USER: login.user, SLIPWAY_GIT_PASSWORD: login.password },
  };
}

/** A remote's branches, or the failed call when it does not answer. */
export async function askBranches(git: Git, remote: string, login?: Login): Promise<RemoteBranches | ProgramResult> {
  const args = ["ls-remote", "--symref", "--", remote, "HEAD", "refs/heads/*"];
  const result = await git.attempt(args, { ...loginOptions(remote, login), timeoutMs: 30 * SECOND });
  if (result.status !== 0) return result;
  const lines = [...result.stdout.matchAll(/^([0-9a-f]+)\trefs\/heads\/([^\n]+)/gm)];
  const tips = new Map(lines.map(([, tip = "", branch = ""]) => [branch, tip]));
  const head = /^ref: refs\/heads\/([^\t]+)\tHEAD$/m.exec(result.stdout)?.[1];
  return { head: head !== undefined && tips.has(head) ? head : undefined, tips };
}

/** Checks nothing out, so no filter runs. The remote is called `origin`. */
export function cloneWithoutFiles(
  git: Git,
  clone: { url: string; branch: string; folder: string; login?: Login },
): Promise<ProgramResult> {
  const flags = ["--no-checkout", "--origin=origin", `--branch=${clone.branch}`];
  return git.attempt(["clone", ...flags, "--", clone.url, clone.folder], loginOptions(clone.url, clone.login));
}

/** Makes a bare repository with one branch at a commit of `source`, and the tags of that history. */
export async function copyToBare(
  git: Git,
  copy: { source: string; commit: string; branch: string; folder: string },
): Promise<void> {
  const format = objectFormatFor(copy.commit);
  await git.run(["init", "--quiet", "--bare", "--template=", format, `--initial-branch=${copy.branch}`, copy.folder]);
  const refspec = `${copy.commit}:refs/heads/${copy.branch}`;
  await git.at({ gitDir: copy.folder }).run(["fetch", "--no-write-fetch-head", "--", copy.source, refspec], {
    config: { "protocol.version": "2", "protocol.file.allow": "always" },
  });
}

async function symbolicTarget(git: Git, ref: string, prefix: string): Promise<string | undefined> {
  const target = (await git.attempt(["symbolic-ref", "--quiet", ref])).stdout.replace(/\n$/, "");
  return target.startsWith(prefix) ? target.slice(prefix.length) : undefined;
}

export const currentBranch = (git: Git): Promise<string | undefined> => symbolicTarget(git, "HEAD", "refs/heads/");

/** The remote's default branch when the clone was made. */
export const recordedBranch = (git: Git, remote: string): Promise<string | undefined> =>
  symbolicTarget(git, `refs/remotes/${remote}/HEAD`, `refs/remotes/${remote}/`);

export async function addRemote(git: Git, name: string, url: string): Promise<void> {
  await git.run(["remote", "add", "--", name, url]);
}

/** Records each submodule's URL, with relative ones counted from `base` instead of from `origin`. */
export async function resolveSubmoduleUrls(git: Git, base: string): Promise<void> {
  await git.attempt(["submodule", "--quiet", "init"], { config: { "remote.origin.url": base } });
}

/** What git itself says of the folder. Both are false where it finds no repository. */
export async function askWorkTree(git: Git): Promise<{ bare: boolean; inside: boolean }> {
  const { stdout } = await git.attempt(["rev-parse", "--is-bare-repository", "--is-inside-work-tree"]);
  const [bare, inside] = stdout.split("\n");
  return { bare: bare === "true", inside: inside === "true" };
}

export const isShallow = (commonDir: string): boolean => existsSync(join(commonDir, "shallow"));

/** Whether a fetch with `--depth` has cut the history of one of these refs. A cut elsewhere harms no merge. */
export async function hasCutHistory(git: Git, commonDir: string, refs: readonly string[]): Promise<boolean> {
  const cuts = readText(join(commonDir, "shallow"))?.split("\n");
  if (!cuts) return false;
  const roots = await git.run(["rev-list", "--max-parents=0", "--ignore-missing", ...refs, "--"]);
  return roots.split("\n").some((root) => root && cuts.includes(root));
}

export const isPartial = (config: GitConfig): boolean =>
  config.has("extensions.partialclone") ||
  subsections(config, "remote", "promisor").some((name) => configFlag(config, `remote.${name}.promisor`));

export const usesReftable = (config: GitConfig): boolean => configValue(config, "extensions.refstorage") === "reftable";

/** A repository with no commit, whose objects have ids like `sample`. */
export async function initEmpty(git: Git, folder: string, sample: string): Promise<void> {
  const format = objectFormatFor(sample);
  await git.run(["init", "--quiet", "--template=", format, "--", folder]);
}

/** Packs and prunes when git finds it due. A failure only costs space. */
export async function collectGarbage(git: Git): Promise<void> {
  await git.attempt(["gc", "--auto", "--quiet", "--cruft"], {
    config: { "gc.auto": "6700", "gc.autoDetach": "false" },
  });
}
