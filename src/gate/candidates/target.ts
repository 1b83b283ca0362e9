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

/** By rig. What its last landing left is most often the next queue's tip. */
const lastLanded = new Map<number, Target>();

/** The target at a tip, with no process, if this process made that tip with the rig's last landing. */
export function landedAt(rigId: number, tip: string): Target | undefined {
  const landed = lastLanded.get(rigId);
  return landed?.tip === tip ? landed : undefined;
}

export function noteLanding(target: Target, submissions: number): void {
  lastLanded.set(target.binding.rig.id, target);
  if (submissions >= INDEXED_BATCH)
    void indexHistory(target.binding.git, target.tip).catch(ignore("the history index only saves time"));
}

export async function targetAt(binding: Binding, branch: string, tip: string): Promise<Target> {
  const landed = landedAt(binding.rig.id, tip);
  if (landed) return { ...landed, binding, branch };
  const [tree, policy] = await Promise.all([treeOf(binding.git, tip), policyOf(binding, tip)]);
  return { binding, branch, tip, tree, policy };
}
