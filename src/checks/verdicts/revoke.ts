// After a failed audit, neither the passes of its checks nor the caches that they ran on can be trusted.
import type { Binding } from "../../rigs/binding.ts";
import type { Revoked } from "../../store/queue/target-audits.ts";
import { dropPasses } from "../../store/queue/verdicts.ts";
import { dropCaches } from "../caches/evict.ts";

/** Safe to repeat: what is newer than the given times stays. */
export async function revoke(binding: Binding, target: string, revoked: Revoked): Promise<void> {
  dropPasses(binding.host, binding.rig.id, target, revoked);
  await dropCaches(binding, target, Math.max(...Object.values(revoked)));
}
