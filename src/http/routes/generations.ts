import * as z from "zod";
import type { Host } from "../../host/host.ts";
import { remoteContext } from "../../operations/context.ts";
import { listGenerations, readFailureScreenshot, readScreenshot } from "../../operations/projects/generations.ts";
import { type Api, addRoute, wholeNumber } from "../route.ts";
import * as schemas from "../schemas.ts";
import { projectParams } from "./projects.ts";

export function generationRoutes(api: Api, host: Host): void {
  addRoute(api, {
    method: "get",
    path: "/v1/projects/{id}/generations",
    operationId: "listGenerations",
    summary: "A project's generations, with the names of their screenshots",
    params: projectParams,
    answer: schemas.generationList,
    run: ({ params }) => listGenerations(remoteContext(host), { project: params.id }),
  });

  addRoute(api, {
    method: "get",
    path: "/v1/projects/{id}/generations/{generation}/screenshots/{name}",
    operationId: "readScreenshot",
    summary: "A screenshot that the browser check took",
    params: projectParams.extend({ generation: wholeNumber, name: z.string() }),
    answer: z.string().meta({ format: "binary" }),
    mediaType: "image/*",
    async run({ params: { id, ...named }, context }) {
      const image = await readScreenshot(remoteContext(host), { project: id, ...named });
      return context.body(image, 200, { "Content-Type": named.name.endsWith(".png") ? "image/png" : "image/jpeg" });
    },
  });

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/submissions/{id}/screenshot",
    operationId: "readFailureScreenshot",
    summary: "The page on which a submission failed the browser check",
    params: z.object({ rig: z.string(), id: z.string() }),
    answer: z.string().meta({ format: "binary" }),
    mediaType: "image/png",
    async run({ params: { rig, id }, context }) {
      const image = await readFailureScreenshot(remoteContext(host, rig), { id });
      return context.body(image, 200, { "Content-Type": "image/png" });
    },
  });
}
