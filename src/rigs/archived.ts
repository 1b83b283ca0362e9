import { refusal, type SlipwayError } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { type Project, projectOfRig } from "../store/apps/projects.ts";

export const projectArchived = ({ slug }: Project): SlipwayError =>
  refusal("project_archived", `The project ${slug} is archived.`, `Run \`slipway project restore ${slug}\` first.`);

/** An archived project's rig takes no new work. */
export function requireUnarchived(host: Host, rigId: number): void {
  const project = projectOfRig(host, rigId);
  if (project?.status === "archived") throw projectArchived(project);
}
