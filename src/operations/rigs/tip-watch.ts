// Nothing tells Slipway of someone else's push, so the canonical of a rig that is being looked at is asked now and then.
import { ignore } from "../../host/debug.ts";
import type { Host } from "../../host/host.ts";
import { isRecent, SECOND } from "../../host/values/duration.ts";
import { bind } from "../../rigs/binding.ts";
import { fetchTip } from "../../rigs/canonical.ts";
import { isFolderIdentity } from "../../rigs/identity.ts";
import type { Rig } from "../../store/repositories/rigs.ts";

const EVERY_MS = { folder: 2 * SECOND, network: 10 * SECOND };
const PATIENCE_MS = 5 * SECOND;

/** The function that it returns waits for nothing: a new tip is stored, which makes an event. */
export function watchTips(host: Host): (rig: Rig) => void {
  const [asking, answeredAt] = [new Set<number>(), new Map<number, number>()];
  return (rig) => {
    const everyMs = EVERY_MS[isFolderIdentity(rig.identity) ? "folder" : "network"];
    if (asking.has(rig.id) || isRecent(answeredAt.get(rig.id) ?? 0, everyMs)) return;
    asking.add(rig.id);
    void bind(host, rig)
      .then((binding) => fetchTip(binding, rig.branch, PATIENCE_MS))
      .catch(ignore("the last known tip stands"))
      .finally(() => {
        asking.delete(rig.id);
        answeredAt.set(rig.id, Date.now());
      });
  };
}
