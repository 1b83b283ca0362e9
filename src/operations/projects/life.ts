import * as archive from "../../projects/archive.ts";
import { createProject as create } from "../../projects/create.ts";
import { createWithoutSlug } from "../../projects/create-named.ts";
import { provisionProject as provision } from "../../projects/provision.ts";
import { projectView } from "../../projects/view.ts";
import type { Context } from "../context.ts";
import { chosenProject, type ProjectInput } from "./chosen.ts";

export async function createProject({ host }: Context, { name, slug }: { name: string; slug?: string }) {
  return projectView(host, await (slug === undefined ? createWithoutSlug(host, name) : create(host, { name, slug })));
}

export const provisionProject = async (context: Context, input: ProjectInput) =>
  projectView(context.host, await provision(context.host, await chosenProject(context, input)));

export async function archiveProject(context: Context, input: ProjectInput & { force?: boolean }) {
  const project = await chosenProject(context, input);
  return projectView(context.host, await archive.archiveProject(context.host, project, { force: input.force }));
}

export const restoreProject = async (context: Context, input: ProjectInput) =>
  projectView(context.host, await archive.restoreProject(context.host, await chosenProject(context, input)));
