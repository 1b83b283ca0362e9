import { CONVENTIONS } from "../../projects/conventions.ts";
import { projectView } from "../../projects/view.ts";
import * as store from "../../store/apps/projects.ts";
import type { Context } from "../context.ts";
import { chosenProject, type ProjectInput } from "./chosen.ts";

/** Oldest first: all of them, or `limit` that follow the one whose id is `after`. */
export const listProjects = async ({ host }: Context, page: { after?: string; limit?: number }) => ({
  projects: store.listProjects(host, page).map((project) => projectView(host, project)),
});

export const readProject = async (context: Context, input: ProjectInput) =>
  projectView(context.host, await chosenProject(context, input));

export const projectConventions = async () => ({ conventions: CONVENTIONS as string });
