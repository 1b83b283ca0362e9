import type { HttpBindings } from "@hono/node-server";
import * as z from "zod";
import type { Host } from "../../host/host.ts";
import { remoteContext } from "../../operations/context.ts";
import { deployProject, readApp, rollBackProject } from "../../operations/projects/releases.ts";
import { type Api, addRoute } from "../route.ts";
import * as schemas from "../schemas.ts";
import type { App } from "../shapes.ts";
import { projectParams } from "./projects.ts";

export function appRoutes(api: Api, host: Host): void {
  const one = { params: projectParams, answer: schemas.app };

  /** The address has the port that the caller used, which through a tunnel is not the server's. */
  async function describe(project: string, { incoming }: HttpBindings): Promise<App> {
    const port = Number(new URL(`http://${incoming.headers.host}`).port || 80);
    const { url, releases, ...view } = await readApp(remoteContext(host), { project, port });
    const dated = releases.map((release) => ({ ...release, createdAt: new Date(release.createdAt).toISOString() }));
    return { url: url ?? "", ...view, releases: dated };
  }

  addRoute(api, {
    ...one,
    method: "get",
    path: "/v1/projects/{id}/app",
    operationId: "readApp",
    summary: "A project's app and its releases",
    run: ({ params, context }) => describe(params.id, context.env),
  });

  addRoute(api, {
    ...one,
    method: "post",
    path: "/v1/projects/{id}/app",
    operationId: "deployApp",
    summary: "Seed a project that has no source, and release its current generation",
    status: 202,
    async run({ params, context }) {
      await deployProject(remoteContext(host), { project: params.id, wait: false });
      return describe(params.id, context.env);
    },
  });

  addRoute(api, {
    ...one,
    method: "post",
    path: "/v1/projects/{id}/rollback",
    operationId: "rollBack",
    summary: "Land an earlier generation's tree as a new generation, and queue its release",
    body: z.object({
      targetGeneration: z.int().min(0),
      expectedGeneration: z.int().min(0).describe("409 unless this is the canonical's"),
    }),
    status: 202,
    async run({ params, body, context }) {
      const { targetGeneration: to, expectedGeneration: expect } = body;
      await rollBackProject(remoteContext(host), { project: params.id, to, expect, wait: false });
      return describe(params.id, context.env);
    },
  });
}
