import { join } from "node:path";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { clip, oneLine } from "../host/values/text.ts";
import { projectArchived } from "../rigs/archived.ts";
import { type Binding, bind } from "../rigs/binding.ts";
import { type Project, projectById, projectBySlug } from "../store/apps/projects.ts";
import { withLock } from "../store/processes/locks.ts";
import { type Rig, rigById } from "../store/repositories/rigs.ts";

/** An id holds an underscore and a slug cannot, so neither is mistaken for the other. */
export function findProject(host: Host, idOrSlug: string): Project {
  const project = projectById(host, idOrSlug) ?? projectBySlug(host, idOrSlug);
  if (project) return project;
  const message = `No project has the slug or id "${oneLine(clip(idOrSlug, 80))}".`;
  throw refusal("unknown_project", message, "Run `slipway project list`.");
}

export const rigOfProject = (host: Host, { rigId }: Project): Rig | undefined =>
  rigId === null ? undefined : rigById(host, rigId);

export async function bindProject(host: Host, { id }: Project): Promise<Binding> {
  const project = findProject(host, id);
  if (project.status === "archived") throw projectArchived(project);
  const rig = rigOfProject(host, project);
  if (rig) return bind(host, rig);
  const hint = `Run \`slipway project provision ${project.slug}\`.`;
  throw refusal("not_provisioned", `The project ${project.slug} has no rig yet.`, hint);
}

/** Holds `data/`, `bundles/` and `evidence/`. Named by the id, so a later project with the same slug inherits nothing. */
export const projectFolder = (host: Host, { id }: Pick<Project, "id">): string =>
  join(host.paths.state, "projects", id);

/** Provisioning, archiving, restoring and the clean-up take turns. `body` gets the project as it is by then. */
export const withProject = <T>(host: Host, { id }: Project, body: (project: Project) => Promise<T>): Promise<T> =>
  withLock(host, `provision-${id}`, () => body(findProject(host, id)));
