import { otherCheckouts } from "../git/checkout/worktrees.ts";
import { isBranchName, resolveCommit } from "../git/history/history.ts";
import { deleteBranchAt, isAlias } from "../git/refs/branches.ts";
import { askBranches } from "../git/remote/clones.ts";
import { pushWithLease } from "../git/remote/push.ts";
import { fault, refusal } from "../host/errors.ts";
import { clip, inQuotes, shortSha } from "../host/values/text.ts";
import type { Binding } from "../rigs/binding.ts";
import { fetchTip, unreachable } from "../rigs/canonical.ts";
import { workspacesOf } from "../store/repositories/workspaces.ts";
import { hasLanded } from "../workspaces/own-work/landed.ts";
import { isAmong, targetBranches } from "../workspaces/targets.ts";

export interface DeletedBranch {
  readonly branch: string;
  /** The commit that it was at, in each place where it was deleted. */
  readonly canonical: string | null;
  readonly rig: string | null;
}

async function checkLanded(binding: Binding, branch: string, head: string, targets: readonly string[]): Promise<void> {
  for (const target of targets)
    if (await hasLanded(binding, { item: branch, target, head }, await fetchTip(binding, target))) return;
  throw refusal(
    "not_landed",
    `The branch ${branch}, at ${shortSha(head)}, has work that has not landed.`,
    "Land it first.",
  );
}

async function deleteOnCanonical({ git, remote }: Binding, branch: string, from: string): Promise<void> {
  const push = await pushWithLease(git, { remote, branch, from, to: "" });
  if (push.kind === "pushed") return;
  if (push.kind === "stale")
    throw refusal("branch_moved", `The branch ${branch} has just moved on the canonical.`, "Try again.");
  if (push.kind === "refused")
    throw refusal(
      "delete_refused",
      `The canonical refused to delete ${branch}: ${push.words}`,
      "Check its branch rules.",
    );
  throw fault("delete_unknown", `The canonical did not say whether it deleted ${branch}: ${push.words}`, "Try again.");
}

const isInUse = ({ host, rig, gitDir }: Binding, branch: string): boolean =>
  isAmong(
    branch,
    [...workspacesOf(host, rig.id), ...otherCheckouts({ commonDir: gitDir, name: "" })].map((user) => user.branch),
  );

/** Deletes a landed branch on the canonical, and in the rig unless a workspace has it. */
export async function deleteBranch(binding: Binding, branch: string): Promise<DeletedBranch> {
  const { git, host, remote } = binding;
  if (!(await isBranchName(git, branch)))
    throw refusal(
      "bad_branch",
      `"${clip(branch, 200)}" is not a valid branch name.`,
      "Name a branch of the canonical or the rig.",
    );
  const [canonical, targets] = await Promise.all([askBranches(git, remote), targetBranches(binding)]);
  if (!("tips" in canonical)) throw unreachable(binding, canonical);
  if (isAmong(branch, [...targets, canonical.head]))
    throw refusal("target_branch", `${branch} is, or has been, a target or default branch.`, "No role may delete one.");
  if (await isAlias(git, remote, branch))
    throw refusal("branch_alias", `${branch} is another name for a different branch.`, "Name that branch itself.");
  const there = canonical.tips.has(branch) ? await fetchTip(binding, branch) : undefined;
  const here = await resolveCommit(git, `refs/heads/${branch}`);
  if (!there && !here)
    throw refusal(
      "unknown_branch",
      `Neither the canonical nor the rig has a branch ${inQuotes(branch)}.`,
      "Give its name without `refs/heads/`.",
    );
  const isKept = here !== undefined && isInUse(binding, branch);
  if (isKept && !there)
    throw refusal(
      "branch_in_use",
      `A workspace has the branch ${branch}.`,
      "Finish that workspace, which removes its branch too.",
    );
  const local = isKept ? undefined : here;
  const live = targets.filter((target) => canonical.tips.has(target));
  for (const head of new Set([there, local])) if (head) await checkLanded(binding, branch, head, live);
  if (there) await deleteOnCanonical(binding, branch, there);
  if (local) await deleteBranchAt(git, branch, local);
  const remains = (await resolveCommit(git, `refs/heads/${branch}`)) !== undefined;
  if (remains)
    host.warn(`The rig keeps its ${branch}, because ${isKept ? "a workspace has it" : "it has just moved"}.`);
  return { branch, canonical: there ?? null, rig: remains ? null : (local ?? null) };
}
