// What `doctor` says under `executor = "container"`.

import { chooseExecutor } from "../checks/executors/choose.ts";
import { describeLimits, openEngine } from "../checks/executors/container/engine.ts";
import { executorFor } from "../checks/executors/for-policy.ts";
import { policyOf } from "../checks/policy/policy-of.ts";
import type { Host } from "../host/host.ts";
import type { Binding } from "../rigs/binding.ts";
import { knownTip } from "../rigs/canonical.ts";
import { currentEnvironment } from "../rigs/environment.ts";
import type { Settings } from "../settings/settings.ts";

/** Throws what a run would. */
export async function describeEngine(host: Host, { container }: Settings): Promise<string> {
  const { program, isRootless } = await openEngine(container, currentEnvironment(host));
  const limits = describeLimits(container).join(" and ");
  return `${program} works${isRootless ? ", rootless" : ""}; ${limits ? `each step gets ${limits}` : "no limits are set"}`;
}

/** What the rig's own branch would be checked in. Throws what a run would. */
export async function describeImage(binding: Binding, settings: Settings): Promise<string> {
  const tip = await knownTip(binding, binding.rig.branch);
  const state = tip === undefined ? undefined : await policyOf(binding, tip);
  if (state?.kind !== "valid") return "no valid policy yet, so no image";
  const { image } = await executorFor(await chooseExecutor(binding, settings), state.policy);
  return image ? `${image.name} is ${image.id.slice(0, 12)}` : "none: a project's checks run in the sandbox";
}
