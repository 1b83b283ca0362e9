import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { bindProject, findProject, rigOfProject } from "../../projects/find.ts";
import { type Project, projectOfRig } from "../../store/apps/projects.ts";
import { type Context, remoteContext } from "../context.ts";

export interface ProjectInput {
  /** Its slug or id. By default, the project of the caller's rig. */
  readonly project?: string;
}

export async function chosenProject(context: Context, { project: named }: ProjectInput): Promise<Project> {
  if (named !== undefined) return findProject(context.host, named);
  const rig = await context.rig();
  const project = projectOfRig(context.host, rig.id);
  if (project) return project;
  throw refusal("unknown_project", `The rig ${rig.name} is not a project.`, "Name one of `slipway project list`.");
}

/** For a caller who names a rig by its project. */
export function projectContext(host: Host, id: string): Context {
  const bind = async () => bindProject(host, findProject(host, id));
  // For a project without a rig, binding says why it has none.
  return {
    ...remoteContext(host),
    bind,
    rig: async () => rigOfProject(host, findProject(host, id)) ?? (await bind()).rig,
  };
}
