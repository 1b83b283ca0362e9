import { gitDirOf, gitIn, mergeHeads } from "../../git/checkout/worktrees.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { writeCommit } from "../../git/objects/commits.ts";
import { mergeCommits } from "../../git/objects/merge.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { worktreeOf } from "../find.ts";
import { examine, sampleOf } from "./examine.ts";

/** One commit that has all of some bases. `undefined` for none, as under a first commit. */
export async function mergedBases({ git, host }: Binding, bases: readonly string[]): Promise<string | undefined> {
  const [first, ...others] =
    bases.length > 1 ? (await git.run(["merge-base", "--independent", ...bases])).split("\n") : bases;
  if (first === undefined) return undefined;
  let base = first;
  for (const other of others) {
    const { tree } = await mergeCommits(git, { ours: base, theirs: other, scratch: host.paths.scratch });
    base = await writeCommit(git, { tree, parents: [base, other], message: "Merge the bases" });
  }
  return base;
}

/** One commit to compare a workspace with. A merge under way counts as made, since its files are there already. */
export async function baseOf(binding: Binding, workspace: Workspace, tip: string | undefined): Promise<string> {
  const { git } = binding;
  const worktree = worktreeOf(binding, workspace);
  const committed = await resolveCommit(gitIn(git, worktree), "HEAD");
  if (!tip || !committed) return workspace.base;
  const parents = [committed, ...mergeHeads(gitDirOf(worktree))];
  const head =
    parents.length > 1 ? await writeCommit(git, { tree: `${committed}^{tree}`, parents, message: "Merge" }) : committed;
  const { bases } = (await examine(binding, sampleOf(workspace, head), tip, "out")).own;
  return (await mergedBases(binding, bases)) ?? workspace.base;
}
