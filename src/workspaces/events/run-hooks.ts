import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { callHook } from "../../hooks/call.ts";
import { address, followEdits, markDelivered, markFailed, retryAt } from "../../hooks/deliver.ts";
import { type Hook, loadHooks } from "../../hooks/hooks.ts";
import { failureSentence } from "../../hooks/problems.ts";
import type { Host } from "../../host/host.ts";
import { inQuotes } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { summonForHooks } from "../../runner-client/summon.ts";
import { type Delivery, deliveriesOwedBy } from "../../store/queue/deliveries.ts";
import { waitingEvents } from "../../store/queue/hook-events.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { isMissing } from "../find.ts";
import { environmentIn } from "../launch.ts";
import { commandFor } from "../names.ts";

/**
 * A webhook needs no folder, so the runner can try again. A command is never run once its workspace is gone:
 * the item and the port may be another's by then.
 */
function afterFailure({ id, item }: Workspace, hook: Hook, delivery: Delivery) {
  const dueAt = hook.url === undefined ? null : retryAt(hook, delivery);
  if (dueAt !== null) return { dueAt, workspaceId: null, outcome: "The runner will try it again." };
  if (delivery.event === "workspace_finishing")
    return { dueAt, workspaceId: null, outcome: `${inQuotes(item)} is removed anyway, so clean up after it by hand.` };
  return { dueAt, workspaceId: id, outcome: `The workspace is there, and ${commandFor("start", item)} tries again.` };
}

async function deliver(host: Host, workspace: Workspace, hook: Hook, delivery: Delivery, cwd: string): Promise<void> {
  const problem = await callHook(host, hook, delivery.body, { cwd, env: environmentIn(workspace, host.env, cwd) });
  if (problem === undefined) return markDelivered(host, delivery);
  const { outcome, ...next } = afterFailure(workspace, hook, delivery);
  markFailed(host, delivery, problem, next);
  host.warn(`${failureSentence(hook, delivery.event, problem)}\n${outcome}`);
  if (next.dueAt !== null) summonForHooks(host);
}

/** Tries each hook that the workspace's event is owed to, side by side. Returns whether there was one. */
export async function runHooks({ host }: Binding, workspace: Workspace): Promise<boolean> {
  const hooks = await loadHooks(host);
  followEdits(host, hooks);
  for (const event of waitingEvents(host, workspace.id, 1)) address(host, hooks, event, () => event.details);
  const deliveries = deliveriesOwedBy(host, workspace.id);
  if (deliveries.length === 0) return false;
  // What was made for a workspace must be dropped even if its folder was deleted by hand.
  const standIn = isMissing(workspace) ? mkdtempSync(join(tmpdir(), "slipway-hook-")) : undefined;
  try {
    await Promise.all(
      deliveries.map((delivery) => {
        const hook = hooks.find(({ key }) => key === delivery.hook);
        return hook && deliver(host, workspace, hook, delivery, standIn ?? workspace.path);
      }),
    );
  } finally {
    if (standIn) rmSync(standIn, { recursive: true, force: true });
  }
  return true;
}
