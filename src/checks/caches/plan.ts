// Which saved cache each rule of a policy gets.
import type { Binding } from "../../rigs/binding.ts";
import type { Executor } from "../executors/executor.ts";
import type { Policy } from "../policy/types.ts";
import { textOf } from "../verdicts/command-files.ts";
import { machineKey } from "../verdicts/machine.ts";
import { resolvedPrograms } from "../verdicts/programs.ts";
import { type KeyedRule, keyRules } from "./keys.ts";
import { type Label, readableCaches, type Shelved, shortDigest } from "./shelf.ts";

export interface Wanted extends KeyedRule, Label {}

export async function wantedCaches(binding: Binding, executor: Executor, policy: Policy, tree: string) {
  if (policy.caches.length === 0) return [];
  const programs = executor.image ? [] : resolvedPrograms(textOf(policy.toolchain), executor.path);
  const maker = shortDigest([machineKey(binding, executor), programs]);
  const keyed = await keyRules(binding.git, policy, policy.caches, tree, executor.image?.id);
  return keyed.map((each): Wanted => ({ ...each, maker }));
}

/** Other tools or variables may make other files from the same key files. */
export const isExact = (cache: Label, wanted: Label): boolean =>
  cache.key === wanted.key && cache.maker === wanted.maker;

/** The caches that a rule may take, best first. */
export function choicesFor(readable: readonly Shelved[], { rule, family, key }: KeyedRule): Shelved[] {
  const related = readable.filter((cache) => cache.family === family);
  const others = rule.partial === false ? [] : related.filter((cache) => cache.key !== key);
  return [...related.filter((cache) => cache.key === key), ...others];
}

/** Whether any rule lacks its exact key. */
export async function missingCaches(
  binding: Binding,
  executor: Executor,
  policy: Policy,
  target: string,
  tree: string,
): Promise<boolean> {
  const wanted = await wantedCaches(binding, executor, policy, tree);
  const readable = readableCaches(binding, target);
  return wanted.some((each) => !readable.some((cache) => isExact(cache, each)));
}
