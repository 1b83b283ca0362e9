import { existsSync } from "node:fs";
import { join } from "node:path";
import { withLandingLock } from "../../gate/landing/lock.ts";
import { reconcile } from "../../gate/landing/reconcile.ts";
import type { Host } from "../../host/host.ts";
import { summonRunner } from "../../runner-client/summon.ts";
import type { Project } from "../../store/apps/projects.ts";
import { queueRelease, type Release, releasesOf } from "../../store/apps/releases.ts";
import { database } from "../../store/database/database.ts";
import { landingOfGeneration } from "../../store/queue/generations.ts";
import { unsettledLandings } from "../../store/queue/landings.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import { hasCode } from "../artifacts.ts";
import { bindProject } from "../find.ts";
import { provisionProject } from "../provision.ts";

const isWhole = ({ status, folder }: Release): boolean =>
  status === "deployed" && (folder === null || existsSync(join(folder, "worker.js")));

/**
 * Provisions, then sees to it that the current generation is served or on its way. Returns that release, and none at
 * a generation 0 that holds no code.
 */
export async function deployProject(host: Host, given: Project): Promise<Release | undefined> {
  const project = await provisionProject(host, given);
  const binding = await bindProject(host, project);
  const { id: rigId, branch } = binding.rig;
  if (unsettledLandings(host, rigId, branch).length > 0)
    await withLandingLock(host, rigId, () => reconcile(binding, branch));
  const { seed } = project;
  const first = seed && (await hasCode(binding, seed)) ? { generation: 0, commit: seed, restores: null } : undefined;
  const release = database(host).transaction(() => {
    const generation = rigById(host, rigId)?.generation ?? 0;
    const current = generation === 0 ? first : landingOfGeneration(host, rigId, generation);
    if (!current) return undefined;
    const [last] = releasesOf(host, project.id, 1);
    const stands = last?.generation === generation && (last.endedAt === null || isWhole(last));
    return stands ? last : queueRelease(host, rigId, current);
  });
  if (release?.endedAt === null) summonRunner(host);
  return release;
}
