// A workspace's two events. The command that starts or removes it delivers them, and holds the item's lock meanwhile.
import type { Host } from "../../host/host.ts";
import type { Binding } from "../../rigs/binding.ts";
import { mayHaveHooks } from "../../settings/hook-events.ts";
import { loadSettings } from "../../settings/settings.ts";
import { database } from "../../store/database/database.ts";
import { dropEventOwedBy, eventOwedBy, recordEvent } from "../../store/queue/hook-events.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { startData } from "../view.ts";

/** It takes the place of the other event, if that is still owed. One that is owed already keeps its id. */
function record(host: Host, workspace: Workspace, event: "workspace_started" | "workspace_finishing"): void {
  const { id: workspaceId, rigId } = workspace;
  database(host).transaction(() => {
    if (eventOwedBy(host, workspaceId) === event) return;
    dropEventOwedBy(host, workspaceId);
    const details = { workspace: startData(workspace, event === "workspace_started") };
    recordEvent(host, { rigId, workspaceId, event }, () => details);
  });
}

/** Refuses, before anything has changed, when the hooks could not be run afterwards. */
export async function requireValidHooks(host: Host): Promise<void> {
  if (mayHaveHooks(host)) await loadSettings(host);
}

/** Call it in the transaction that makes the workspace ready. */
export function recordStart(host: Host, workspace: Workspace): void {
  if (mayHaveHooks(host)) record(host, workspace, "workspace_started");
}

/** Runs the hooks that have not yet succeeded for a workspace's start. */
export async function announceStart(binding: Binding, workspace: Workspace): Promise<void> {
  const { host } = binding;
  if (!mayHaveHooks(host) || !eventOwedBy(host, workspace.id)) return;
  // A removal that was cut off may have undone what they made.
  record(host, workspace, "workspace_started");
  await (await import("./run-hooks.ts")).runHooks(binding, workspace);
}

/** Returns whether any hook ran. */
export async function announceFinish(binding: Binding, workspace: Workspace): Promise<boolean> {
  const { host } = binding;
  if (!mayHaveHooks(host)) return false;
  await requireValidHooks(host);
  record(host, workspace, "workspace_finishing");
  return (await import("./run-hooks.ts")).runHooks(binding, workspace);
}
