import { refusal } from "../../../host/errors.ts";
import type { Project } from "../../../store/apps/projects.ts";
import type { Invocation } from "../../command.ts";

export const PROJECT_ARGUMENT = {
  "[project]": "its slug or id (default: that of `--rig`, or of the current directory)",
};

export async function chosenProject({ host, args: [named], rig: chosenRig }: Invocation<object>): Promise<Project> {
  if (named !== undefined) return (await import("../../../projects/find.ts")).findProject(host, named);
  const { projectOfRig } = await import("../../../store/apps/projects.ts");
  const rig = await chosenRig();
  const project = projectOfRig(host, rig.id);
  if (project) return project;
  throw refusal("unknown_project", `The rig ${rig.name} is not a project.`, "Name one of `slipway project list`.");
}
