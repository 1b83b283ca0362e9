// Which files the target's `[[regenerate]]` rules rebuild.
import type { Rebuilt } from "../../git/objects/merge.ts";
import type { Binding } from "../../rigs/binding.ts";
import { policyOf } from "../policy/policy-of.ts";
import type { RegenerateRule } from "../policy/types.ts";

/** Those of some paths that any of the rules names. */
export async function namedBy(rules: readonly RegenerateRule[], paths: readonly string[]): Promise<string[]> {
  if (rules.length === 0 || paths.length === 0) return [];
  const { matcherOf } = await import("../policy/patterns.ts");
  const exists = (name: string): boolean => paths.some((path) => `${path}/`.startsWith(`${name}/`));
  const matchers = rules.map((rule) => matcherOf(rule.paths, exists));
  return paths.filter((path) => matchers.some((matches) => matches(path)));
}

/** The policy is read only when both sides of a merge have changed some file. */
export const rebuiltOn =
  (binding: Binding, tip: string): Rebuilt =>
  async (paths) => {
    const state = await policyOf(binding, tip);
    return namedBy((state.kind === "valid" && state.policy.regenerate) || [], paths);
  };
