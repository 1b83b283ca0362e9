import { readPolicy } from "../checks/policy/policy.ts";
import { stalenessOf } from "../checks/policy/starters/stale-starters.ts";
import { surveyCommit } from "../checks/policy/starters/starter.ts";
import { POLICY_FILE } from "../checks/policy/types.ts";
import { auditView } from "../gate/target-audit/standing.ts";
import type { Host } from "../host/host.ts";
import type { Binding } from "../rigs/binding.ts";
import { knownTip } from "../rigs/canonical.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { bad, good, type Result } from "./finding.ts";

/** `undefined` unless a cache in the policy of the rig's branch can hide a failure. */
export async function examinePolicy(binding: Binding): Promise<Result | undefined> {
  const { git, rig } = binding;
  const tip = await knownTip(binding, rig.branch);
  if (!tip) return undefined;
  const state = await readPolicy(git, tip);
  if (state.kind !== "valid" || state.policy.caches.length === 0) return undefined;
  const found = stalenessOf(state.policy, await surveyCommit(git, tip));
  if (found.length === 0) return undefined;
  const steps = [`Start a workspace and edit ${POLICY_FILE}:`, ...found.map(({ edit }) => edit), "Then land it."];
  const finding = found.some(({ isCommon }) => isCommon) ? bad : good;
  return finding(found.map(({ problem }) => problem).join("\n"), steps.join("\n"));
}

/** `undefined` for a rig that has no audits. */
export function examineAudit(host: Host, rig: Rig): Result | undefined {
  const audit = auditView(host, rig);
  if (audit?.failure) return bad(audit.failure.message, audit.failure.hint);
  return audit ? good(`no failure stands; the next is due at ${audit.dueAt}`) : undefined;
}
