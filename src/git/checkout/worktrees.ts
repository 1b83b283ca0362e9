// `git worktree add` publishes its metadata file by file, and a sibling or a fetch can read it half-written.
// So the metadata (see gitrepository-layout) is drafted aside and renamed into place, which needs no lock.
import { existsSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { availableParallelism } from "node:os";
import { dirname, join, resolve } from "node:path";
import {
  listFolder,
  makeFolder,
  readText,
  realPath,
  uniqueName,
  unlessMissing,
  writeAtomically,
} from "../../host/files/files.ts";
import type { Git, Overrides } from "../git.ts";

/** A worktree that Slipway made. `name` is its folder under `<commonDir>/worktrees`. */
export interface Worktree {
  readonly commonDir: string;
  readonly name: string;
  readonly path: string;
}

export type WorktreeHead = { branch: string } | { detached: string };

/** Locked, so that no `git worktree prune` unregisters one that is out of sight for a moment. */
const LOCK_REASON = "Managed by Slipway\n";

export const gitDirOf = ({ commonDir, name }: Worktree): string => join(commonDir, "worktrees", name);

/** Git for that worktree, named explicitly: its `.git` file may have been rewritten. */
export const gitIn = (git: Git, worktree: Worktree, overrides?: Overrides): Git =>
  git.at({ gitDir: gitDirOf(worktree), workTree: worktree.path }, overrides);

const headLine = (head: WorktreeHead): string =>
  "branch" in head ? `ref: refs/heads/${head.branch}\n` : `${head.detached}\n`;

/** Registers an empty worktree. A branch that `head` names must exist already. */
export function registerWorktree(worktree: Worktree, head: WorktreeHead): void {
  const draft = makeFolder(join(worktree.commonDir, "slipway", `draft-${uniqueName()}`));
  writeFileSync(join(draft, "HEAD"), headLine(head));
  writeFileSync(join(draft, "commondir"), "../..\n");
  writeFileSync(join(draft, "gitdir"), `${join(worktree.path, ".git")}\n`);
  writeFileSync(join(draft, "locked"), LOCK_REASON);
  writeFileSync(join(makeFolder(worktree.path), ".git"), `gitdir: ${gitDirOf(worktree)}\n`);
  makeFolder(join(worktree.commonDir, "worktrees"));
  renameSync(draft, gitDirOf(worktree));
}

/** Points a worktree's folder and its metadata at each other, after either has moved. */
export function linkWorktree(worktree: Worktree): void {
  writeAtomically(join(gitDirOf(worktree), "gitdir"), `${join(worktree.path, ".git")}\n`);
  // The draft lies among the user's files, so it has one name, and the next try takes up one that a kill left.
  const draft = join(makeFolder(worktree.path), ".slipway-link");
  writeFileSync(draft, `gitdir: ${gitDirOf(worktree)}\n`);
  renameSync(draft, join(worktree.path, ".git"));
}

/** Moves HEAD alone: the index and the files stay. */
export const setHead = (worktree: Worktree, head: WorktreeHead): void =>
  writeAtomically(join(gitDirOf(worktree), "HEAD"), headLine(head));

export const detachedHead = (worktree: Worktree): string | undefined =>
  /^[0-9a-f]+$/m.exec(readText(join(gitDirOf(worktree), "HEAD")) ?? "")?.[0];

/** Deletes the metadata, with its index, reflog and submodule repositories. The worktree's folder stays. */
export function unregisterWorktree(worktree: Worktree): void {
  const aside = join(makeFolder(join(worktree.commonDir, "slipway")), `gone-${uniqueName()}`);
  unlessMissing(() => renameSync(gitDirOf(worktree), aside));
  rmSync(aside, { recursive: true, force: true });
}

/** A whole checkout on every core, whatever the rig's own settings are. */
export const CHECKOUT: Overrides = {
  "checkout.workers": String(availableParallelism()),
  "core.sparseCheckout": "false",
  "core.splitIndex": "false",
};

/** Makes the index and the tracked files match a commit, overwriting what differs. `git` is the worktree's. */
export async function checkOut(git: Git, commit: string): Promise<void> {
  await git.run(["read-tree", "--reset", "-u", commit], { config: CHECKOUT });
}

/** Takes an untouched worktree from one commit to another, looking only at the files that differ. */
export async function switchTree(git: Git, from: string, to: string): Promise<void> {
  if (from !== to) await git.run(["read-tree", "-m", "-u", from, to], { config: CHECKOUT });
}

/** Writes the index's files into an empty folder, so staged work comes back too. */
export async function checkOutIndex(git: Git): Promise<void> {
  await git.run(["checkout-index", "--all", "--index", "--quiet"], { config: CHECKOUT });
}

/** The git dir that a folder's `.git` is or names. */
export function gitDirAt(folder: string): string {
  const file = join(folder, ".git");
  const isFile = unlessMissing(() => statSync(file))?.isFile();
  return realPath(isFile ? resolve(folder, readText(file)?.replace(/^gitdir: |\s+$/g, "") ?? "") : file);
}

/** Whether a folder's `.git` file names this worktree's metadata. */
export const pointsAt = (folder: string, worktree: Worktree): boolean =>
  gitDirAt(folder) === realPath(gitDirOf(worktree));

/** Whether some other clone or worktree has taken this worktree's folder. */
export const isDisplaced = (worktree: Worktree): boolean =>
  !pointsAt(worktree.path, worktree) && existsSync(join(gitDirAt(worktree.path), "HEAD"));

export const branchAt = (gitDir: string): string | undefined =>
  /^ref: refs\/heads\/([^\r\n]+)/.exec(readText(join(gitDir, "HEAD")) ?? "")?.[1];

/** The repository's other checkouts, whoever made them, with the main one first. */
export function otherCheckouts({
  commonDir,
  name,
}: Omit<Worktree, "path">): { path: string; branch: string | undefined }[] {
  const linked = listFolder(join(commonDir, "worktrees"))
    .filter((other) => other !== name)
    .map((other) => join(commonDir, "worktrees", other))
    .map((gitDir) => ({
      path: dirname(resolve(gitDir, readText(join(gitDir, "gitdir"))?.trimEnd() ?? "")),
      branch: branchAt(gitDir),
    }));
  return [{ path: dirname(commonDir), branch: branchAt(commonDir) }, ...linked];
}

const OPERATIONS = {
  MERGE_HEAD: "merge",
  "rebase-merge": "rebase",
  "rebase-apply": "rebase",
  CHERRY_PICK_HEAD: "cherry-pick",
  REVERT_HEAD: "revert",
};

/** The git command that stopped halfway in a worktree. */
export const operationUnderWay = (worktree: Worktree): string | undefined =>
  Object.entries(OPERATIONS).find(([file]) => existsSync(join(gitDirOf(worktree), file)))?.[1];

/** Only for a worktree that nobody has been given yet: there, a lock can only be a killed checkout's. */
export const dropIndexLock = (worktree: Worktree): void =>
  rmSync(join(gitDirOf(worktree), "index.lock"), { force: true });

/** A checkout writes the index last, so one that was killed leaves none. */
export const hasIndex = (worktree: Worktree): boolean => existsSync(join(gitDirOf(worktree), "index"));

/** Fills the index from a commit, and touches no file. */
export async function readIndex(git: Git, commit: string): Promise<void> {
  await git.run(["read-tree", commit], { config: CHECKOUT });
}

/** Writes the index's files that the folder lacks. Git exits 1 when it leaves one that is there. */
export async function checkOutAbsent(git: Git): Promise<void> {
  await git.expect(["checkout-index", "--all", "--index", "--quiet"], [0, 1]);
}

/** The other sides of a merge that is under way. */
export const mergeHeads = (gitDir: string): string[] => readText(join(gitDir, "MERGE_HEAD"))?.match(/^\w+$/gm) ?? [];
