import type { ProgramResult } from "../../host/processes/subprocess.ts";
import { SECOND } from "../../host/values/duration.ts";
import type { Git } from "../git.ts";

/** Copies one ref of a remote to `local`, and moves no other. `mirrorTags` also makes the tags here the remote's. */
export function fetchRef(
  git: Git,
  remote: string,
  ref: string,
  local: string,
  { mirrorTags = false } = {},
): Promise<ProgramResult> {
  const flags = [
    "--no-write-fetch-head",
    "--no-tags",
    "--no-recurse-submodules",
    "--refmap=",
    mirrorTags ? "--prune" : "--no-prune",
  ];
  const refspecs = [`+${ref}:${local}`, ...(mirrorTags ? ["+refs/tags/*:refs/tags/*"] : [])];
  return git.attempt(["fetch", ...flags, "--", remote, ...refspecs]);
}

/** Brings a commit and its history from another repository on this machine, and moves no ref. */
export async function fetchCommit(git: Git, gitDir: string, commit: string): Promise<void> {
  const flags = ["--no-write-fetch-head", "--no-tags", "--no-recurse-submodules"];
  const config = { "protocol.version": "2", "protocol.file.allow": "always" };
  await git.run(["fetch", ...flags, "--", gitDir, commit], { config });
}

export const askForHead = (git: Git, url: string): Promise<ProgramResult> =>
  git.attempt(["ls-remote", "--", url, "HEAD"], { timeoutMs: 5 * SECOND });

export const askForBranch = (git: Git, remote: string, branch: string, patienceMs?: number): Promise<ProgramResult> =>
  git.attempt(["ls-remote", "--heads", "--", remote, `refs/heads/${branch}`], { patienceMs });

/** `undefined` when the remote lacks the ref, or does not answer. */
export async function askRef(git: Git, remote: string, ref: string): Promise<string | undefined> {
  const { stdout } = await git.attempt(["ls-remote", "--", remote, ref], { timeoutMs: 30 * SECOND });
  return stdout
    .split("\n")
    .map((line) => line.split("\t"))
    .find(([, name]) => name === ref)?.[0];
}

/** As `fetchRef`, but the tags of the branch's history come along. */
export function fetchBranch(
  git: Git,
  remote: string,
  branch: string,
  local: string,
  patienceMs?: number,
): Promise<ProgramResult> {
  const flags = ["--no-write-fetch-head", "--no-recurse-submodules", "--no-prune"];
  return git.attempt(["fetch", ...flags, "--", remote, `+refs/heads/${branch}:${local}`], { patienceMs });
}
