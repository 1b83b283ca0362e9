// Reading a repository that is not Slipway's: nothing is written or fetched, and none of its programs runs.
import { existsSync, statSync } from "node:fs";
import { join, resolve } from "node:path";
import { readText, realPath } from "../host/files/files.ts";
import type { Environment } from "../host/host.ts";
import { MINUTE } from "../host/values/duration.ts";
import { parseStatus } from "./checkout/status.ts";
import { type GitConfig, inertDrivers, parseConfig } from "./config.ts";
import { Git, gitWords, type Overrides, splitRecords } from "./git.ts";

const NOTHING_HIDDEN: Overrides = {
  "core.checkStat": "default",
  "core.trustCtime": "true",
  "core.ignoreStat": "false",
  "core.ignoreCase": "false",
  "core.untrackedCache": "false",
};

/** A warning counts as a failure: git only warns of a broken ref or of a folder that it cannot open. */
async function ask(git: Git, args: string[], lines?: readonly string[]): Promise<string> {
  const input = lines?.map((line) => `${line}\n`).join("");
  const result = await git.attempt(args, { input, timeoutMs: 2 * MINUTE });
  const complaints = result.stderr.replace(/^warning: .*(LF will be replaced|lazy fetching).*\n?/gm, "");
  if (result.status !== 0 || complaints) throw new Error(`git ${args[0]}: ${gitWords(result)}`);
  return result.stdout;
}

const askLines = async (git: Git, args: string[], lines?: readonly string[]): Promise<string[]> =>
  (await ask(git, args, lines)).split("\n").filter(Boolean);

/** The git dirs of a checkout, or of a bare repository. */
export function gitDirsOf(folder: string): { gitDir: string; commonDir: string } {
  const link = join(folder, ".git");
  const named = (file: string): string => readText(file)?.replace(/^gitdir: |\r?\n$/g, "") ?? "";
  const isBare = !existsSync(link);
  const gitDir = realPath(isBare ? folder : statSync(link).isFile() ? resolve(folder, named(link)) : link);
  return { gitDir, commonDir: realPath(resolve(gitDir, named(join(gitDir, "commondir")))) };
}

/** The git dir is named, so git reads it whoever owns it, and never falls back to a repository further up. */
export async function inspect(
  env: Environment,
  location: { gitDir: string; workTree?: string },
): Promise<{ git: Git; config: GitConfig }> {
  if (!existsSync(join(location.gitDir, "HEAD"))) throw new Error(`${location.gitDir} has no readable HEAD`);
  const plain = new Git({ ...env, GIT_NO_LAZY_FETCH: "1", GIT_ALLOW_PROTOCOL: "" }, location);
  const config = parseConfig(splitRecords(await ask(plain, ["config", "-z", "--list"])));
  return { git: plain.at(location, { ...inertDrivers(config, false), ...NOTHING_HIDDEN }), config };
}

/** `undefined` before the first commit. */
export const headOf = async (git: Git): Promise<string | undefined> =>
  (await git.expect(["rev-parse", "-q", "--verify", "HEAD"], [0, 1])).stdout.trim() || undefined;

export async function refsOf(git: Git): Promise<Map<string, string>> {
  const lines = await askLines(git, ["for-each-ref", "--format=%(refname) %(objectname)"]);
  return new Map(lines.map((line) => line.split(" ") as [string, string]));
}

/** Every commit that HEAD, a ref or a reflog names. */
export const tipsOf = (git: Git): Promise<string[]> => askLines(git, ["rev-list", "--no-walk", "--all", "--reflog"]);

export const firstCommits = (git: Git): Promise<string[]> =>
  askLines(git, ["rev-list", "--max-parents=0", "--branches", "--remotes"]);

export async function presentCommits(git: Git, commits: readonly string[]): Promise<string[]> {
  const lines = await askLines(git, ["cat-file", "--batch-check=%(objectname) %(objecttype)"], commits);
  return lines.filter((line) => line.endsWith(" commit")).map((line) => line.slice(0, -" commit".length));
}

/** Those of `commits` that no lasting ref reaches. An object that is merely there may be collected any day. */
export async function unreached(git: Git, commits: readonly string[], by: "any" | "remotes"): Promise<string[]> {
  const present = new Set(await presentCommits(git, commits));
  const refs = by === "any" ? ["--branches", "--tags", "--remotes"] : ["--remotes"];
  const loose = new Set(await askLines(git, ["rev-list", "--stdin", "--not", ...refs], [...present]));
  return commits.filter((commit) => !present.has(commit) || loose.has(commit));
}

export interface IndexEntry {
  readonly path: string;
  readonly object: string;
}

export interface Differences {
  /** Each changed or untracked path, with what the index holds for it. */
  readonly changed: Map<string, string>;
  readonly ignored: string[];
  /** Marked assume-unchanged or skip-worktree, so git does not look at them. */
  readonly unwatched: IndexEntry[];
  readonly submodules: IndexEntry[];
}

/** Git does not enter submodules here, because it would run their filters. */
export async function differencesOf(git: Git): Promise<Differences> {
  const flags = ["--no-renames", "--untracked-files=all", "--ignored=matching", "--ignore-submodules=dirty"];
  const records = splitRecords(await ask(git, ["status", "--porcelain=v2", "-z", ...flags]));
  const index = splitRecords(await ask(git, ["ls-files", "-z", "--stage", "-v"]));
  const entries = (pattern: RegExp): IndexEntry[] =>
    index
      .filter((line) => pattern.test(line))
      .map((line) => ({ path: line.slice(line.indexOf("\t") + 1), object: line.split(" ")[2] ?? "" }));
  return {
    changed: new Map(records.flatMap((record) => parseStatus([record]).changed.map((path) => [path, record] as const))),
    ignored: records.filter((record) => record.startsWith("! ")).map((record) => record.slice(2)),
    unwatched: entries(/^[a-zS] 1[02]/),
    submodules: entries(/^. 160000/),
  };
}
