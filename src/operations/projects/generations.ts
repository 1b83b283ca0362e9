import { readFileSync } from "node:fs";
import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { clip } from "../../host/values/text.ts";
import { screenshotsOf } from "../../projects/artifacts.ts";
import { generationsOf } from "../../projects/rollback.ts";
import type { Project } from "../../store/apps/projects.ts";
import type { Context } from "../context.ts";
import { chosenProject, type ProjectInput } from "./chosen.ts";

const screenshots = (host: Host, project: Project, tree?: string) => (tree ? screenshotsOf(host, project, tree) : []);

export async function listGenerations(context: Context, input: ProjectInput) {
  const [{ host }, project] = [context, await chosenProject(context, input)];
  const generations = generationsOf(host, project).map((generation) => ({
    ...generation,
    createdAt: new Date(generation.createdAt).toISOString(),
    screenshots: screenshots(host, project, generation.tree).map(({ name }) => name),
  }));
  return { generations };
}

export async function readScreenshot(context: Context, input: ProjectInput & { generation: number; name: string }) {
  const [{ host }, project] = [context, await chosenProject(context, input)];
  const tree = generationsOf(host, project).find(({ generation }) => generation === input.generation)?.tree;
  // The name is looked up, and never becomes part of a path.
  const found = screenshots(host, project, tree).find(({ name }) => name === input.name);
  if (found) return new Uint8Array(readFileSync(found.path));
  const message = `Generation ${input.generation} of ${project.slug} has no screenshot "${clip(input.name, 80)}".`;
  throw refusal("unknown_screenshot", message, `GET /v1/projects/${project.slug}/generations names them.`);
}
