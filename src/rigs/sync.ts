import { isAncestor } from "../git/history/history.ts";
import { withLock } from "../store/processes/locks.ts";
import { type Rig, rigById, updateRig } from "../store/repositories/rigs.ts";
import type { Binding } from "./binding.ts";
import { fetchTip } from "./canonical.ts";
import { recordDestinations } from "./destinations.ts";
import { recordEnvironment } from "./environment.ts";
import { type FastForward, fastForwardRig, headLock, settledRig } from "./fast-forward.ts";

/** A HEAD that someone else moved, as with `git pull`, is sound as long as the canonical has it. */
async function recordHead(binding: Binding, tip: string): Promise<void> {
  const { rig, status } = await settledRig(binding);
  const { head, branch } = status;
  if (!head || head === rig.head || branch !== rig.branch) return;
  if (await isAncestor(binding.git, head, tip)) updateRig(binding.host, rig.id, { head });
}

/** Records the environment anew, fetches the rig's branch and fast-forwards to it. */
export async function syncRig(binding: Binding): Promise<FastForward & { rig: Rig }> {
  const { host, rig } = binding;
  await recordEnvironment(host, rig);
  await recordDestinations(binding);
  const tip = await fetchTip(binding, rig.branch);
  await withLock(host, headLock(rig), () => recordHead(binding, tip));
  const outcome = await fastForwardRig(binding, tip);
  return { ...outcome, rig: rigById(host, rig.id) ?? rig };
}
