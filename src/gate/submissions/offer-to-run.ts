// A hold may be the fault of whoever started the runner: an old token, a dead agent, a proxy, a helper off its PATH.
import { ignore } from "../../host/debug.ts";
import type { Host } from "../../host/host.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import { askTip, PATIENCE_MS } from "../../rigs/canonical.ts";
import { mayLackAccess } from "../../runner-client/access.ts";
import { hasTurn, isHeirComing, offerAccess, takeTurn } from "../../runner-client/summon.ts";
import { runnerRecord } from "../../store/processes/runner.ts";
import { heldInLine } from "../../store/queue/line.ts";
import type { Submission } from "../../store/queue/submissions.ts";

/** Has this process's environment try a held submission, if it reaches the canonical: in an outage none would help. */
export async function offerToRun(host: Host, { id, rigId, target }: Submission): Promise<void> {
  offerAccess(host);
  if (isHeirComing(host) || !hasTurn(host, id)) return;
  const tip = await bindRegistered(host, rigId)
    .then((binding) => askTip(binding, target, PATIENCE_MS))
    .catch(ignore("this process does no better than the runner"));
  if (tip && runnerRecord(host).stoppedAt === null) takeTurn(host, id);
}

/** Nobody waits for a labelled request, so its watcher makes the offer. */
export async function offerToRunHeld(host: Host, rigId: number): Promise<void> {
  const held = heldInLine(host).find(
    (one) => one.rigId === rigId && one.label !== null && mayLackAccess(one.failure?.code) && hasTurn(host, one.id),
  );
  if (held && runnerRecord(host).stoppedAt === null) await offerToRun(host, held);
}
