import type { Host } from "../host/host.ts";
import { DAY } from "../host/values/duration.ts";
import type { Project } from "../store/apps/projects.ts";
import { lastLanding } from "../store/queue/landings.ts";
import { rigOfProject } from "./find.ts";

export const RESTORABLE_FOR = 7 * DAY;

export interface ProjectView {
  readonly id: string;
  readonly name: string;
  readonly slug: string;
  readonly status: "active" | "archived";
  /** The rig's name. Null until the project is provisioned. */
  readonly rig: string | null;
  /** `commit` is that generation's, and null while the project has no source. */
  readonly canonical: { readonly url: string; readonly generation: number; readonly commit: string | null };
  readonly createdAt: string;
  readonly archivedAt: string | null;
  readonly restorableUntil: string | null;
}

/** From the store alone, so a list of projects runs no git. */
export function projectView(host: Host, project: Project): ProjectView {
  const { id, name, slug, status, url, seed, createdAt, archivedAt } = project;
  const rig = rigOfProject(host, project);
  const landing = rig && lastLanding(host, rig.id, rig.branch);
  return {
    id,
    name,
    slug,
    status,
    rig: rig?.name ?? null,
    canonical: { url, generation: rig?.generation ?? 0, commit: landing?.commit ?? seed },
    createdAt: new Date(createdAt).toISOString(),
    archivedAt: archivedAt === null ? null : new Date(archivedAt).toISOString(),
    restorableUntil: archivedAt === null ? null : new Date(archivedAt + RESTORABLE_FOR).toISOString(),
  };
}
