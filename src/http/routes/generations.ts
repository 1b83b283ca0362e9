import { readFileSync } from "node:fs";
import * as z from "zod";
import { refusal } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { clip } from "../../host/values/text.ts";
import { screenshotsOf } from "../../projects/artifacts.ts";
import { findProject } from "../../projects/find.ts";
import { generationsOf } from "../../projects/rollback.ts";
import type { Project } from "../../store/apps/projects.ts";
import { type Api, addRoute, wholeNumber } from "../route.ts";
import * as schemas from "../schemas.ts";
import { projectParams } from "./projects.ts";

export function generationRoutes(api: Api, host: Host): void {
  const screenshots = (project: Project, tree?: string) => (tree ? screenshotsOf(host, project, tree) : []);

  addRoute(api, {
    method: "get",
    path: "/v1/projects/{id}/generations",
    operationId: "listGenerations",
    summary: "A project's generations, with the names of their screenshots",
    params: projectParams,
    answer: schemas.generationList,
    run({ params }) {
      const project = findProject(host, params.id);
      const generations = generationsOf(host, project).map((generation) => ({
        ...generation,
        createdAt: new Date(generation.createdAt).toISOString(),
        screenshots: screenshots(project, generation.tree).map(({ name }) => name),
      }));
      return { generations };
    },
  });

  addRoute(api, {
    method: "get",
    path: "/v1/projects/{id}/generations/{generation}/screenshots/{name}",
    operationId: "readScreenshot",
    summary: "A screenshot that the browser check took",
    params: projectParams.extend({ generation: wholeNumber, name: z.string() }),
    answer: z.string().meta({ format: "binary" }),
    mediaType: "image/*",
    run({ params, context }) {
      const project = findProject(host, params.id);
      const tree = generationsOf(host, project).find(({ generation }) => generation === params.generation)?.tree;
      // The name is looked up, and never becomes part of a path.
      const found = screenshots(project, tree).find(({ name }) => name === params.name);
      const type = params.name.endsWith(".png") ? "image/png" : "image/jpeg";
      if (found) return context.body(new Uint8Array(readFileSync(found.path)), 200, { "Content-Type": type });
      const message = `Generation ${params.generation} of ${project.slug} has no screenshot "${clip(params.name, 80)}".`;
      throw refusal("unknown_screenshot", message, `GET /v1/projects/${project.slug}/generations names them.`);
    },
  });
}
