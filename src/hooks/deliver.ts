// From an event to the hooks that want it, and what follows each try.
import type { Host } from "../host/host.ts";
import { MINUTE, SECOND } from "../host/values/duration.ts";
import { database } from "../store/database/database.ts";
import * as store from "../store/queue/deliveries.ts";
import { dropEvent, type HookEvent } from "../store/queue/hook-events.ts";
import { rigById } from "../store/repositories/rigs.ts";
import { type Hook, wants } from "./hooks.ts";
import { SHOWN_FOR_MS } from "./problems.ts";

export const LONGEST_DELAY_MS = 10 * MINUTE;

const rigNameOf = (host: Host, rigId: number): string => rigById(host, rigId)?.name ?? "";

/** Turns an event into its deliveries. `details` is asked only if a hook wants it. */
export function address(host: Host, hooks: readonly Hook[], found: HookEvent, details: () => object): void {
  const { uuid, rigId, workspaceId, event } = found;
  const rig = rigNameOf(host, rigId);
  const keys = new Set(hooks.filter((hook) => wants(hook, event, rig)).map(({ key }) => key));
  const body = keys.size > 0 ? `${JSON.stringify({ id: uuid, event, rig, ...details() })}\n` : "";
  const [knownHooks, dueAt] = [hooks.map(({ key }) => key), workspaceId === null ? 0 : null];
  database(host).transaction(() => {
    for (const hook of keys)
      store.insertDelivery(host, { uuid, rigId, workspaceId, event, hook, knownHooks, body, dueAt });
    dropEvent(host, found.id);
  });
}

/** An edited hook has a new key. So what a hook that is gone was owed goes to one that is new, if that wants it. */
export function followEdits(host: Host, hooks: readonly Hook[]): void {
  const keys = hooks.map(({ key }) => key);
  if (store.strayDeliveries(host, keys).length === 0) return;
  database(host).transaction(() => {
    for (const { id, uuid, rigId, workspaceId, event, knownHooks, dueAt } of store.strayDeliveries(host, keys)) {
      const isNew = ({ key }: Hook): boolean => !knownHooks.includes(key) && !store.hasDelivery(host, uuid, key);
      const isOwed = dueAt !== null || workspaceId !== null;
      const heir = isOwed && hooks.find((hook) => wants(hook, event, rigNameOf(host, rigId)) && isNew(hook));
      const afresh = { knownHooks: keys, failures: 0, problem: null, dueAt: dueAt === null ? null : 0 };
      if (heir) store.updateDelivery(host, id, { ...afresh, hook: heir.key });
      else store.dropDelivery(host, id);
    }
  });
}

/** A hook that works again is no longer reported for what was given up. */
export function markDelivered(host: Host, { id, hook }: store.Delivery): void {
  database(host).transaction(() => {
    store.dropDelivery(host, id);
    store.dropGivenUp(host, hook);
  });
}

/** When the runner should try again after one more failure, or `null` if the hook's retries are used up. */
export const retryAt = ({ retries }: Hook, { failures }: store.Delivery): number | null =>
  failures < retries ? Date.now() + Math.min(SECOND * 2 ** failures, LONGEST_DELAY_MS) : null;

/** `next` says who tries again: the runner at a time, a command on a workspace, or nobody. */
export function markFailed(
  host: Host,
  { id, hook, failures }: store.Delivery,
  problem: string,
  next: Pick<store.Delivery, "dueAt" | "workspaceId">,
): void {
  database(host).transaction(() => {
    store.updateDelivery(host, id, { ...next, problem, failures: failures + 1, failedAt: Date.now() });
    store.dropGivenUp(host, hook, Date.now() - SHOWN_FOR_MS);
  });
}
