import { existsSync } from "node:fs";
import { join } from "node:path";
import { removePlaces } from "../checks/places/places.ts";
import { ignore } from "../host/debug.ts";
import { explain } from "../host/errors.ts";
import { moveToTrash } from "../host/files/trash.ts";
import type { Host } from "../host/host.ts";
import { isInside } from "../host/paths.ts";
import { inQuotes } from "../host/values/text.ts";
import { forgetEnvironment } from "../rigs/environment.ts";
import { whileRegistering } from "../rigs/registration/register.ts";
import { archivedBefore, deleteProject, type Project } from "../store/apps/projects.ts";
import { deleteRig, type Rig } from "../store/repositories/rigs.ts";
import { workspacesOf } from "../store/repositories/workspaces.ts";
import { isExpired, unlandedWorkspaces } from "./archive.ts";
import { deleteCanonical } from "./canonical.ts";
import { projectFolder, rigOfProject, withProject } from "./find.ts";
import { RESTORABLE_FOR } from "./view.ts";

/** A folder that may hold unlanded work stays, and so does one that the user chose. */
async function dropWorkspaces(host: Host, rig: Rig): Promise<void> {
  const unlanded = await unlandedWorkspaces(host, rig).catch(ignore("a project's unlanded work is unknown"));
  for (const { item, path } of workspacesOf(host, rig.id)) {
    if (unlanded && !unlanded.includes(item) && isInside(path, host.paths.workspaces)) moveToTrash(host, path);
    else if (existsSync(path)) host.warn(`The files of ${inQuotes(item)} stay at ${path}, without their repository.`);
  }
}

/** The records go last, so a clean-up that is cut off is done again. */
export const cleanUpProject = (host: Host, wanted: Project): Promise<void> =>
  withProject(host, wanted, async (project) => {
    if (!isExpired(project)) return;
    const rig = rigOfProject(host, project);
    if (rig) await dropWorkspaces(host, rig);
    await deleteCanonical(host, project);
    moveToTrash(host, projectFolder(host, project));
    if (!rig) return deleteProject(host, project.id);
    await removePlaces(host, rig);
    moveToTrash(host, join(host.paths.caches, String(rig.id)));
    forgetEnvironment(host, rig);
    await whileRegistering(host, async () => {
      // Once the folder is gone, another rig can take its name, so both go in one turn.
      moveToTrash(host, rig.path);
      deleteRig(host, rig.id, () => deleteProject(host, project.id));
    });
  });

/** Deletes the projects that were archived over 7 days ago. */
export async function projectChores(host: Host, signal: AbortSignal): Promise<void> {
  for (const project of archivedBefore(host, Date.now() - RESTORABLE_FOR)) {
    if (signal.aborted) return;
    await cleanUpProject(host, project).catch((error: unknown) => {
      const { message, hint } = explain(error);
      host.warn(`The clean-up of the project ${project.slug} waits: ${message} ${hint}`);
    });
  }
}
