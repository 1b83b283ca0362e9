import type { Dismiss, Git } from "../git.ts";
import { changesBetween } from "../objects/changes.ts";
import { parentsOf, presentObject, readObject } from "../objects/read.ts";

const LONGEST_BRANCH = 1000;

/** Several commands may write refs at once. */
export const PATIENT = { "core.packedRefsTimeout": "10000", "core.filesRefLockTimeout": "2000" };

/** The commit that a revision names. The revision may be a user's text. */
export async function resolveCommit(git: Git, revision: string): Promise<string | undefined> {
  const object = await readObject(git, `${revision}^{commit}`, "info");
  if (object) return object === "missing" ? undefined : object.id;
  const result = await git.attempt(["rev-parse", "--quiet", "--verify", "--end-of-options", `${revision}^{commit}`]);
  return result.status === 0 && /^[0-9a-f]+\n$/.test(result.stdout) ? result.stdout.trim() : undefined;
}

export const treeOf = async (git: Git, commit: string): Promise<string> =>
  (await presentObject(git, `${commit}^{tree}`, "info"))?.id ?? git.run(["rev-parse", `${commit}^{tree}`]);

/** How many commits are read before a walk is left to a git of its own. */
const NEAR = 8;

/** The answer where a few commits give it. The walk ends at the ancestor's own parents, which cannot descend from it. */
async function isNearAncestor(git: Git, ancestor: string, descendant: string): Promise<boolean | undefined> {
  const [older, met] = [await parentsOf(git, ancestor), new Set([descendant])];
  if (!older) return undefined;
  for (const id of met) {
    const parents = older.includes(id) ? [] : await parentsOf(git, id);
    if (parents?.includes(ancestor)) return true;
    if (!parents || met.size > NEAR) return undefined;
    for (const parent of parents) met.add(parent);
  }
  return false;
}

export async function isAncestor(git: Git, ancestor: string, descendant: string): Promise<boolean> {
  if (ancestor === descendant) return true;
  const near = await isNearAncestor(git, ancestor, descendant);
  if (near !== undefined) return near;
  return (await git.expect(["merge-base", "--is-ancestor", ancestor, descendant], [0, 1])).status === 0;
}

/** As `isAncestor`, for a commit that the repository may lack. */
export const contains = async (git: Git, tip: string, commit: string): Promise<boolean> =>
  tip === commit || ((await resolveCommit(git, commit)) !== undefined && isAncestor(git, commit, tip));

/** `undefined` for unrelated histories. */
export async function mergeBase(git: Git, one: string, other: string): Promise<string | undefined> {
  return (await git.expect(["merge-base", one, other], [0, 1])).stdout.trim() || undefined;
}

export const changedPaths = async (git: Git, from: string, to: string): Promise<string[]> =>
  (await changesBetween(git, from, to)).map(({ path }) => path);

export async function isBranchName(git: Git, name: string): Promise<boolean> {
  if (name.length > LONGEST_BRANCH) return false;
  if (name.startsWith("-") || name === "HEAD" || name === "@" || name.includes("\0")) return false;
  return (await git.attempt(["check-ref-format", `refs/heads/${name}`])).status === 0;
}

const UPDATE_REFS = ["update-ref", "--stdin"];

/** Starts the git of the next `updateRefs` now. */
export const prepareRefUpdate = (git: Git): Dismiss => git.standBy(UPDATE_REFS, { config: PATIENT });

/** Points refs at commits in one step. `null` deletes a ref. */
export async function updateRefs(git: Git, refs: Readonly<Record<string, string | null>>): Promise<void> {
  const lines = Object.entries(refs).map(([ref, to]) => (to === null ? `delete ${ref}\n` : `update ${ref} ${to}\n`));
  if (lines.length === 0) return;

  await git.run(UPDATE_REFS, { input: lines.join(""), config: PATIENT });
}

/** The trees of a commit and its first parents, newest first. */
export const treesOfLine = (git: Git, tip: string, limit: number): Promise<string[]> =>
  git.records(["log", "-z", "--first-parent", "--format=%T", `--max-count=${limit}`, tip, "--"]);

/** Indexes a commit's history, so that finding a merge base reads no commit object. Failing costs only speed. */
export async function indexHistory(git: Git, commit: string): Promise<void> {
  await git.attempt(["commit-graph", "write", "--split", "--no-progress", "--stdin-commits"], { input: `${commit}\n` });
}
