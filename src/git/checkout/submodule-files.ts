// A candidate's submodules as plain files. `git submodule update` would copy its addresses into the rig's shared
// config, where they would outlive it, and leave `.git` files that point at the host's metadata.
import { rmSync } from "node:fs";
import { join } from "node:path";
import { fault } from "../../host/errors.ts";
import { makeFolder, realPath } from "../../host/files/files.ts";
import type { Environment } from "../../host/host.ts";
import { digest, shortSha, withoutCredentials } from "../../host/values/text.ts";
import { configValue, type GitConfig, parseConfig, subsections } from "../config.ts";
import { Git, gitWords, objectFormatFor, splitRecords } from "../git.ts";
import { resolveCommit } from "../history/history.ts";
import { listTree, MODE, treeEntries } from "../objects/trees.ts";
import { usesLfs } from "../remote/lfs.ts";
import { wasGivenUp } from "../remote/transfer.ts";
import { openRepository } from "../repository.ts";
import { fetchLfsObjects, untrustedGit } from "./untrusted-checkout.ts";
import { blameCheckout, UnusableTree } from "./unusable-tree.ts";
import { checkOut } from "./worktrees.ts";

export const GITMODULES = ".gitmodules";
const DEPTH_LIMIT = 8;

/** A commit whose own files are checked out in `folder`. */
export interface Superproject {
  readonly git: Git;
  /** Its `submodule.<name>.url` overrules `.gitmodules`, as it does for git. */
  readonly config: GitConfig;
  /** What relative addresses start from. */
  readonly url: string;
  readonly commit: string;
  readonly folder: string;
}

interface Submodule {
  readonly path: string;
  readonly commit: string;
  /** To try in order. */
  readonly urls: readonly string[];
}

/** As git does: each leading `../` takes one segment off the superproject's address. */
function resolveSubmoduleUrl(base: string, url: string): string {
  const [lead] = /^(\.\.?\/)+/.exec(url) ?? [];
  if (!lead) return url;
  const ups = lead.split("/").filter((segment) => segment === "..");
  const stem = ups.reduce((rest) => rest.replace(/[^/:]+\/*$/, ""), base.replace(/\/*$/, "/"));
  return stem + url.slice(lead.length);
}

async function readGitmodules({ git, commit }: Superproject): Promise<GitConfig> {
  const [file] = await treeEntries(git, commit, [GITMODULES]);
  if (!file) return new Map();
  const result = await git.attempt(["config", "--no-includes", "-z", "--list", "--blob", file.id]);
  if (result.status !== 0) throw new UnusableTree(`${GITMODULES} cannot be read: ${gitWords(result)}`);
  return parseConfig(splitRecords(result.stdout));
}

/** A pointer that `.gitmodules` does not list, or lists with `update = none`, stays an empty folder, as in a clone. */
async function submodulesOf(parent: Superproject, listed: GitConfig): Promise<Submodule[]> {
  const names = subsections(listed, "submodule", "path");
  if (names.length === 0) return [];
  const pointers = (await listTree(parent.git, parent.commit)).filter(({ mode }) => mode === MODE.submodule);
  return pointers.flatMap(({ path, id }) => {
    const name = names.find((each) => configValue(listed, `submodule.${each}.path`) === path);
    if (name === undefined || configValue(listed, `submodule.${name}.update`) === "none") return [];
    const urls = [parent.config, listed].flatMap((config) => configValue(config, `submodule.${name}.url`) || []);
    return [{ path, commit: id, urls: [...new Set(urls.map((url) => resolveSubmoduleUrl(parent.url, url)))] }];
  });
}

async function fetchCommit(git: Git, url: string, { path, commit }: Submodule): Promise<void> {
  const ref = `refs/pointers/${commit}`;
  if (await resolveCommit(git, ref)) return;
  // The address is not the user's, so git allows only its safe transports and those that the user's config allows.
  const options = { env: { GIT_PROTOCOL_FROM_USER: "0" } };
  const fetch = (...refspecs: string[]) =>
    git.attempt(["fetch", "--no-tags", "--no-write-fetch-head", "--", url, ...refspecs], options);
  // Not every server hands out a commit by its id.
  let result = await fetch(`${commit}:${ref}`);
  if (result.status !== 0 && !wasGivenUp(result))
    result = await fetch("+refs/heads/*:refs/heads/*", "+refs/tags/*:refs/tags/*");
  const subject = `The submodule ${path} at ${withoutCredentials(url)}`;
  if (result.status === 0) {
    if (await resolveCommit(git, commit)) return;
    throw new UnusableTree(`${subject} has no commit ${shortSha(commit)}. Push that commit, or point at another.`);
  }
  if (
    /transport '.*' not allowed|strange (hostname|pathname|port)|protocol '.*' is not supported/.test(result.stderr)
  ) {
    const way = "Use an https or ssh address; a local folder needs protocol.file.allow in the user's git config.";
    throw new UnusableTree(`${subject} has an address that git refuses: ${gitWords(result)}\n${way}`);
  }
  const hint = `Check the network, your git credentials and the address in ${GITMODULES}.`;
  throw fault("submodule_unreachable", `${subject} did not answer: ${gitWords(result)}`, hint);
}

/** One bare repository for each address, so a commit counts only where it was really found. */
async function fetchSubmodule(env: Environment, store: string, submodule: Submodule) {
  let failure: unknown = new UnusableTree(`${GITMODULES} gives the submodule ${submodule.path} no url.`);
  for (const url of submodule.urls) {
    const gitDir = makeFolder(join(store, digest(url).slice(0, 16)));
    const format = objectFormatFor(submodule.commit);
    await new Git(env, { gitDir }).run(["init", "--quiet", "--bare", "--template=", format]);
    const { git, config } = await openRepository(env, { gitDir });
    try {
      await fetchCommit(git, url, submodule);
      return { git, config, gitDir, url };
    } catch (error) {
      failure = error;
    }
  }
  throw failure;
}

/**
 * Fills the empty folders of a commit's submodules, and theirs in turn. `store` keeps what was fetched, and must have
 * one user at a time. Gives every path that `.gitmodules` lists, filled or not.
 */
export async function writeSubmodules(
  env: Environment,
  store: string,
  parent: Superproject,
  depth = 1,
): Promise<string[]> {
  const listed = await readGitmodules(parent);
  for (const submodule of await submodulesOf(parent, listed)) {
    const { commit, path } = submodule;
    const folder = join(parent.folder, path);
    if (depth > DEPTH_LIMIT) throw new UnusableTree(`Submodules are nested more than ${DEPTH_LIMIT} deep at ${path}.`);
    if (realPath(folder) !== join(realPath(parent.folder), path)) {
      throw new UnusableTree(`The submodule ${path} lies behind a symbolic link.`);
    }
    const { git, config, gitDir, url } = await fetchSubmodule(env, store, submodule);
    if (await usesLfs(git, commit)) {
      await fetchLfsObjects(git.at({ gitDir }, { "remote.origin.url": url }), "origin", commit);
    }
    const files = untrustedGit(env, git, gitDir, { gitDir, workTree: makeFolder(folder) });
    await checkOut(files, commit).catch((error) => blameCheckout(git, commit, error));
    rmSync(join(gitDir, "index"), { force: true });
    await writeSubmodules(env, store, { git, config, url, commit, folder }, depth + 1);
  }
  return subsections(listed, "submodule", "path").flatMap((name) => listed.get(`submodule.${name}.path`) ?? []);
}

/** Where a commit has submodule pointers, among some paths that a `.gitmodules` gave. */
export async function pointerPaths(git: Git, commit: string, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  const entries = await listTree(git, commit);
  return entries.filter(({ mode, path }) => mode === MODE.submodule && paths.includes(path)).map(({ path }) => path);
}
