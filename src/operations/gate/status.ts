import type { WorkerStatus } from "../../checks/remote/worker-status.ts";
import { gateStatus } from "../../gate/status.ts";
import type { HookProblem } from "../../hooks/problems.ts";
import { readTypedText } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { mayHaveHooks } from "../../settings/hook-events.ts";
import { awaitedOf, openChangesOf } from "../../store/apps/changes.ts";
import type { Context } from "../context.ts";

export interface StatusInput {
  readonly all?: boolean;
  /** How many ended submissions to list, without `all`. The default is 100. */
  readonly ended?: number;
}

async function workersOf(host: Host, rigId: number): Promise<WorkerStatus | null> {
  // Spares every other `status` the code below, and the settings' parser.
  if (!readTypedText(host.paths.settings)?.includes("temporal")) return null;
  const { staysHere } = await import("../../checks/remote/placement.ts");
  const { workersIfRemote } = await import("../../checks/remote/worker-status.ts");
  return staysHere(host, rigId) ? null : workersIfRemote(host);
}

export const hookProblemsOf = async (host: Host, rigId: number): Promise<HookProblem[]> =>
  mayHaveHooks(host) ? (await import("../../hooks/problems.ts")).hookProblems(host, rigId) : [];

export async function status(context: Context, { all, ended = 100 }: StatusInput) {
  const [{ host }, rig] = [context, await context.rig()];
  return {
    ...gateStatus(host, rig, all ? -1 : ended),
    remote: await workersOf(host, rig.id),
    hookProblems: await hookProblemsOf(host, rig.id),
    waitingChanges: openChangesOf(host, rig.id).flatMap((change) => {
      const awaiting = awaitedOf(host, change);
      return awaiting ? [{ id: change.id, awaiting }] : [];
    }),
  };
}
