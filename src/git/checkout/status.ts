import { closeSync, copyFileSync, fstatSync, futimesSync, openSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { uniqueName, unlessMissing } from "../../host/files/files.ts";
import { SECOND } from "../../host/values/duration.ts";
import type { Git } from "../git.ts";

export interface Status {
  /** `undefined` before the first commit. */
  readonly head: string | undefined;
  /** `undefined` on a detached HEAD. */
  readonly branch: string | undefined;
  /** Staged, modified, unmerged and untracked paths. An untracked folder is one entry. */
  readonly changed: readonly string[];
  readonly unmerged: readonly string[];
}

/** How many fields come before the path, by the kind of a porcelain v2 record. */
const FIELDS: Record<string, number> = { "1": 8, u: 10, "?": 1 };

export function parseStatus(records: readonly string[]): Status {
  const header = (name: string, none: string): string | undefined => {
    const value = records.find((record) => record.startsWith(`# branch.${name} `))?.split(" ")[2];
    return value === none ? undefined : value;
  };
  const paths = (kinds: string): string[] =>
    records
      .filter((record) => kinds.includes(record.charAt(0)))
      .map((record) => record.split(" ").slice(FIELDS[record.charAt(0)]).join(" "));
  return {
    head: header("oid", "(initial)"),
    branch: header("head", "(detached)"),
    changed: paths("1u?"),
    unmerged: paths("u"),
  };
}

/** The flags overrule user settings that would hide work. */
export async function readStatus(git: Git): Promise<Status> {
  const flags = [
    "--branch",
    "--no-ahead-behind",
    "--no-renames",
    "--untracked-files=normal",
    "--ignore-submodules=none",
  ];
  return parseStatus(await git.records(["status", "--porcelain=v2", "-z", ...flags]));
}

/** Changes whenever a git command stages, commits or switches in a checkout. Git replaces these files whole. */
export const checkoutMark = (gitDir: string): string =>
  ["index", "HEAD"]
    .map((name) => statSync(join(gitDir, name), { bigint: true, throwIfNoEntry: false }))
    .map((stats) => `${stats?.ino} ${stats?.ctimeNs} ${stats?.size}`)
    .join();

/**
 * As `readStatus`, for a checkout that is asked often. Git rereads each file that is from the same second as the
 * index. Once a later reading finds them all unchanged, the index is dated a second on, which takes no lock.
 */
export async function readStatusOften(git: Git, gitDir: string): Promise<Status> {
  const index = unlessMissing(() => openSync(join(gitDir, "index"), "r"));
  if (index === undefined) return readStatus(git);
  try {
    const [{ atime, mtimeMs }, startedAt] = [fstatSync(index), Date.now()];
    const status = await readStatus(git);
    if (status.changed.length === 0 && startedAt > mtimeMs + 2 * SECOND)
      futimesSync(index, atime, new Date(mtimeMs + SECOND));
    return status;
  } finally {
    closeSync(index);
  }
}

/** The tree that `git add -A` and a commit would give. The checkout's own index is left alone. */
export async function snapshotTree(git: Git, gitDir: string): Promise<string> {
  const [index, copy] = [join(gitDir, "index"), join(gitDir, `slipway-index-${uniqueName()}`)];
  const options = { env: { GIT_INDEX_FILE: copy }, config: { "core.splitIndex": "false" } };
  try {
    unlessMissing(() => {
      // Git rereads the files that are as new as their index, so the copy must not look newer.
      const { atime, mtime } = statSync(index);
      copyFileSync(index, copy);
      utimesSync(copy, atime, mtime);
    });
    await git.run(["add", "--all"], options);
    return await git.run(["write-tree"], options);
  } finally {
    rmSync(copy, { force: true });
  }
}
