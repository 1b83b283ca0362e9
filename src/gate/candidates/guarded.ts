import { changedPaths } from "../../git/history/history.ts";
import { isChangeBranch } from "../../store/apps/changes.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import type { Target } from "./target.ts";

/**
 * The paths that need approval in which a tree differs from the commit that it would land on, if any:
 * those of the target's `landing.approval`, or all for reviewed work.
 */
export async function guardedPaths(
  { binding, branch, policy }: Target,
  { isReviewed }: Submission,
  onto: string,
  tree: string,
): Promise<string[] | undefined> {
  const entries = policy.kind === "valid" ? policy.policy.approval : undefined;
  // A change is approved once, as a whole, when it leaves its own branch.
  if (!isReviewed && (!entries || isChangeBranch(binding.host, binding.rig.id, branch))) return undefined;
  const [changed, { matcherOf }] = await Promise.all([
    changedPaths(binding.git, onto, tree),
    import("../../checks/policy/patterns.ts"),
  ]);
  // A wildcard stays one, or a file that is named `*` would lift the rule.
  const guarded = entries && !isReviewed ? changed.filter(matcherOf(entries, () => false)) : changed;
  return guarded.length > 0 ? guarded : undefined;
}
