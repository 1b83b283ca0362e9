import { join } from "node:path";
import { oneLine } from "../../host/values/text.ts";
import { POLICY_FILE } from "../policy/types.ts";
import type { TrialRequest } from "../trial-types.ts";
import { keyRules } from "./keys.ts";
import { cachesIn, pendingIn, readableCaches, readRecord, targetFolder } from "./shelf.ts";

/** The entries of the cache rules that match nothing. For `paths`, the run that saved the cache tells. */
export async function cacheWarnings({ binding, executor, policy, target, tree }: TrialRequest): Promise<string[]> {
  // A project's install brings the first rule, which is not the user's to correct.
  const rules = policy.caches.slice(policy.hasBuiltIns && policy.toolchain ? 1 : 0);
  if (rules.length === 0) return [];
  const pending = cachesIn(join(pendingIn(targetFolder(binding, target)), tree));
  const caches = [...pending, ...readableCaches(binding, target)];
  const warning = (field: string) => (entry: string) =>
    `"${oneLine(entry)}" in a cache's ${field} matches nothing. Correct it in ${POLICY_FILE}.`;
  return (await keyRules(binding.git, policy, rules, tree, executor.image?.id)).flatMap(({ key, unmatched }) => {
    const cache = caches.find((each) => each.key === key);
    const absent = (cache && readRecord(cache)?.unmatched) ?? [];
    return [...unmatched.map(warning("key")), ...absent.map(warning("paths"))];
  });
}
