// `git merge --ff-only` looks at every file. Most landings change a few, and only those need a look.
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Git } from "../git.ts";
import { PATIENT } from "../history/history.ts";
import { type Change, changesBetween } from "../objects/changes.ts";
import { presentObject } from "../objects/read.ts";
import { areFewAndPlain, switchPaths } from "./switch-paths.ts";
import { branchAt } from "./worktrees.ts";

/** A larger file is left to git, which need not read it. */
const LARGEST = 1024 * 1024;

const isFileOrNone = (mode: string): boolean => /^(100|000)/.test(mode);

/** Whether nothing but real folders lies on the way to a path. */
function isReachable(root: string, path: string): boolean {
  const folder = dirname(path);
  if (folder === ".") return true;
  if (!isReachable(root, folder)) return false;
  return lstatSync(join(root, folder), { throwIfNoEntry: false })?.isDirectory() ?? true;
}

/** Whether writing a path loses nothing: it is absent if it is new, and otherwise the old blob byte for byte. */
async function losesNothing(git: Git, root: string, { path, modes, oldId }: Change): Promise<boolean> {
  if (!modes.every(isFileOrNone) || /(^|\/)\.git/i.test(path) || !isReachable(root, path)) return false;
  const stats = lstatSync(join(root, path), { throwIfNoEntry: false });
  if (!oldId) return !stats;
  if (!stats?.isFile() || stats.size > LARGEST) return false;
  if ((await presentObject(git, oldId, "info"))?.size !== stats.size) return false;
  return (await presentObject(git, oldId, "contents"))?.bytes.equals(readFileSync(join(root, path))) ?? false;
}

/** The changes between two commits, if they are few enough for `fastForwardPaths`. */
export async function fewChanges(git: Git, from: string, to: string): Promise<readonly Change[] | undefined> {
  const changes = await changesBetween(git, from, to);
  return changes.length > 0 && areFewAndPlain(changes.map(({ path }) => path)) ? changes : undefined;
}

/** Moves a clone that is clean and not sparse. Returns false, having done nothing, when git's own merge must judge. */
export async function fastForwardPaths(
  git: Git,
  root: string,
  { branch, from, to, changes }: { branch: string; from: string; to: string; changes: readonly Change[] },
): Promise<boolean> {
  const paths = changes.map(({ path }) => path);
  if ((await Promise.all(changes.map((change) => losesNothing(git, root, change)))).includes(false)) return false;
  const gitDir = join(root, ".git");
  const isUnfinished = ["MERGE_HEAD", "CHERRY_PICK_HEAD"].some((name) => existsSync(join(gitDir, name)));
  if (isUnfinished || branchAt(gitDir) !== branch) return false;
  const moveBranch = ["update-ref", "-m", `merge ${to}: Fast-forward`, "--stdin"];
  const switching = switchPaths(git, to, paths);
  const dismiss = git.standBy(moveBranch, { config: PATIENT });
  try {
    await switching;
    await git.run(moveBranch, { input: `update refs/heads/${branch} ${to} ${from}\n`, config: PATIENT });
  } finally {
    dismiss();
  }
  return true;
}
