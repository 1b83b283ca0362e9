import { statSync } from "node:fs";
import { join } from "node:path";
import { listFolder } from "../../host/files/files.ts";
import { moveToTrash } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import { DAY } from "../../host/values/duration.ts";
import { listProjects } from "../../store/apps/projects.ts";
import { dueReleases, lastServedBundles } from "../../store/apps/releases.ts";
import { projectFolder } from "../find.ts";
import { wantedPreviews } from "../previews/preview.ts";

/** The served one, and the likeliest to be rolled back to. */
const KEEP_SERVED = 5;
/** A candidate that passed may yet land. */
const KEEP_ANY_MS = DAY;

/** A chore of the runner. It never yields, so no release or preview can pick a bundle that is about to go. */
export async function pruneBundles(host: Host): Promise<void> {
  const releasing = new Set([
    ...dueReleases(host).map(({ projectId }) => projectId),
    ...wantedPreviews(host).flatMap(({ project, build }) => (build ? [] : project.id)),
  ]);
  for (const project of listProjects(host)) {
    if (project.status === "archived" || releasing.has(project.id)) continue;
    const folder = join(projectFolder(host, project), "bundles");
    const kept = lastServedBundles(host, project.id, KEEP_SERVED);
    for (const id of listFolder(folder).filter((name) => !kept.includes(name))) {
      if (Date.now() - statSync(join(folder, id)).mtimeMs > KEEP_ANY_MS) moveToTrash(host, join(folder, id));
    }
  }
}
