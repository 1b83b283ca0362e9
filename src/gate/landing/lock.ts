import type { Host } from "../../host/host.ts";
import { wakeRunner } from "../../runner-client/summon.ts";
import { projectOfRig } from "../../store/apps/projects.ts";
import { withLock } from "../../store/processes/locks.ts";

/**
 * A rollback lands from another process than the queue's, so in a project both push and reconcile under this lock.
 * Either may queue a release, which the runner is told at once.
 */
export async function withLandingLock<T>(host: Host, rigId: number, body: () => Promise<T>): Promise<T> {
  if (!projectOfRig(host, rigId)) return body();
  return withLock(host, `landing-${rigId}`, body).finally(() => wakeRunner(host));
}
