import { changedPaths } from "../../git/history/history.ts";
import type { Target } from "./target.ts";

/** The paths of the target's `landing.approval` in which a tree differs from the commit that it would land on, if any. */
export async function guardedPaths(
  { binding, policy }: Target,
  onto: string,
  tree: string,
): Promise<string[] | undefined> {
  const entries = policy.kind === "valid" ? policy.policy.approval : undefined;
  if (!entries) return undefined;
  const [changed, { matcherOf }] = await Promise.all([
    changedPaths(binding.git, onto, tree),
    import("../../checks/policy/patterns.ts"),
  ]);
  // A wildcard stays one, or a file that is named `*` would lift the rule.
  const guarded = changed.filter(matcherOf(entries, () => false));
  return guarded.length > 0 ? guarded : undefined;
}
