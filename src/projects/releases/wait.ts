import { setTimeout as sleep } from "node:timers/promises";
import { runnerKeeper } from "../../gate/submissions/wait.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { projectArchived } from "../../rigs/archived.ts";
import type { Project } from "../../store/apps/projects.ts";
import { lastReleaseOf, type Release } from "../../store/apps/releases.ts";
import { findProject } from "../find.ts";

/** Waits until a generation's release has ended. A waiter only reads, so killing it disturbs nothing. */
export async function waitForRelease(
  host: Host,
  { id, slug }: Project,
  generation: number,
  signal?: AbortSignal,
): Promise<Release | undefined> {
  const keepRunner = runnerKeeper(host, `The release is still queued: run \`slipway project deploy ${slug}\`.`);
  for (let lookedAt = performance.now(); ; await sleep(20)) {
    const release = lastReleaseOf(host, id, generation);
    if (release?.endedAt !== null) return release;
    signal?.throwIfAborted();
    if (performance.now() - lookedAt < SECOND / 4) continue;
    lookedAt = performance.now();
    const project = findProject(host, id);
    if (project.status === "archived") throw projectArchived(project);
    keepRunner();
  }
}
