import * as z from "zod";
import type { Host } from "../../host/host.ts";
import { remoteContext } from "../../operations/context.ts";
import { archiveProject, createProject, provisionProject, restoreProject } from "../../operations/projects/life.ts";
import { listProjects, readProject } from "../../operations/projects/read.ts";
import { type Api, addRoute, wholeNumber } from "../route.ts";
import * as schemas from "../schemas.ts";

export const projectParams = z.object({ id: z.string().describe("The project's id or slug") });

export function projectRoutes(api: Api, host: Host): void {
  const one = { params: projectParams, answer: schemas.project };

  addRoute(api, {
    method: "post",
    path: "/v1/projects",
    operationId: "createProject",
    summary: "Create a project, with its canonical and its rig",
    body: z.object({
      name: z.string().describe("1 to 120 characters"),
      slug: z
        .string()
        .optional()
        .describe("2 to 63 characters, in lower-case kebab. Default: a free one, from the name"),
    }),
    status: 201,
    answer: schemas.project,
    run: ({ body }) => createProject(remoteContext(host), body),
  });

  addRoute(api, {
    method: "get",
    path: "/v1/projects",
    operationId: "listProjects",
    summary: "A page of the projects, oldest first, archived ones too",
    query: z.object({
      limit: wholeNumber.min(1).max(1000).default(50),
      cursor: z.string().optional().describe("The `nextCursor` of the page before"),
    }),
    answer: schemas.projectList,
    async run({ query: { limit, cursor } }) {
      const { projects: found } = await listProjects(remoteContext(host), { after: cursor, limit: limit + 1 });
      const projects = found.slice(0, limit);
      return { projects, nextCursor: found.length > limit ? (projects.at(-1)?.id ?? null) : null };
    },
  });

  addRoute(api, {
    ...one,
    method: "get",
    path: "/v1/projects/{id}",
    operationId: "readProject",
    summary: "One project",
    run: ({ params }) => readProject(remoteContext(host), { project: params.id }),
  });

  addRoute(api, {
    ...one,
    method: "delete",
    path: "/v1/projects/{id}",
    operationId: "archiveProject",
    summary: "Archive a project; with `force`, even one with unlanded work",
    query: z.object({ force: z.enum(["true", "false", "1", "0", ""]).optional() }),
    body: z.object({ force: z.boolean().optional() }),
    async run({ params, query, body }) {
      const force = body.force === true || ["true", "1", ""].includes(query.force ?? "false");
      return archiveProject(remoteContext(host), { project: params.id, force });
    },
  });

  addRoute(api, {
    ...one,
    method: "post",
    path: "/v1/projects/{id}/restore",
    operationId: "restoreProject",
    summary: "Undo the archiving of a project, within 7 days",
    run: ({ params }) => restoreProject(remoteContext(host), { project: params.id }),
  });

  addRoute(api, {
    ...one,
    method: "post",
    path: "/v1/projects/{id}/provision",
    operationId: "provisionProject",
    summary: "Seed a project that has no source",
    status: 202,
    run: ({ params }) => provisionProject(remoteContext(host), { project: params.id }),
  });
}
