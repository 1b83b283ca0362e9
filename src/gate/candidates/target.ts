import { policyOf } from "../../checks/policy/policy-of.ts";
import type { PolicyState } from "../../checks/policy/types.ts";
import { indexHistory, treeOf } from "../../git/history/history.ts";
import { ignore } from "../../host/debug.ts";
import type { Binding } from "../../rigs/binding.ts";

/** A target branch at one tip. */
export interface Target {
  readonly binding: Binding;
  readonly branch: string;
  readonly tip: string;
  readonly tree: string;
  readonly policy: PolicyState;
}

/** Each merge walks all that has landed since its submission began, which a long queue would make quadratic. */
const INDEXED_BATCH = 16;

/** What the last landing left is most often the next queue's tip. */
let landed: Target | undefined;

export function noteLanding(target: Target, submissions: number): void {
  landed = target;
  if (submissions >= INDEXED_BATCH)
    void indexHistory(target.binding.git, target.tip).catch(ignore("the history index only saves time"));
}

export async function targetAt(binding: Binding, branch: string, tip: string): Promise<Target> {
  if (landed?.tip === tip && landed.binding.rig.id === binding.rig.id) return { ...landed, binding, branch };
  const [tree, policy] = await Promise.all([treeOf(binding.git, tip), policyOf(binding, tip)]);
  return { binding, branch, tip, tree, policy };
}
