import { OpenAPIHono } from "@hono/zod-openapi";
import { version } from "../../package.json";
import { explain, refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { clip } from "../host/values/text.ts";
import { openBoards } from "../operations/rigs/boards.ts";
import type { Inspections } from "../operations/rigs/inspections.ts";
import { errorNamingRig } from "../rigs/naming-rig.ts";
import { projectById, projectBySlug } from "../store/apps/projects.ts";
import type { Events } from "./events.ts";
import type { Api } from "./route.ts";
import { appRoutes } from "./routes/apps.ts";
import { boardRoutes } from "./routes/boards.ts";
import { changeRoutes } from "./routes/changes.ts";
import { controlRoutes } from "./routes/controls.ts";
import { dashboardRoutes } from "./routes/dashboard.ts";
import { eventRoutes } from "./routes/events.ts";
import { generationRoutes } from "./routes/generations.ts";
import { historyRoutes } from "./routes/history.ts";
import { projectRoutes } from "./routes/projects.ts";
import { rigRoutes } from "./routes/rigs.ts";
import { submissionRoutes } from "./routes/submissions.ts";
import { suggestionRoutes } from "./routes/suggestions.ts";
import { statusOf } from "./status.ts";
import { bearsToken } from "./token.ts";

/** The rig that a path names, itself or by its project. */
const rigIn = (host: Host, { rig, id = "" }: Record<string, string | undefined>): string | undefined =>
  rig ?? (projectById(host, id) ?? projectBySlug(host, id))?.slug;

export function createApi(
  host: Host,
  token: string,
  events: Events,
  { current, health, listed }: Readonly<Record<"current" | "health" | "listed", Inspections>>,
): Api {
  const api: Api = new OpenAPIHono();
  // Only what comes before the token's check is public.
  dashboardRoutes(api, host);
  api.use(async (context, next) => {
    if (bearsToken(context.req.header("authorization"), token)) return next();
    context.header("WWW-Authenticate", "Bearer");
    const hint = "Send `Authorization: Bearer <token>`, or open the link that `slipway serve` printed.";
    throw refusal("unauthorized", "The token is missing or wrong.", hint);
  });

  projectRoutes(api, host);
  appRoutes(api, host);
  generationRoutes(api, host);
  historyRoutes(api, host);
  rigRoutes(api, host, current);
  boardRoutes(api, openBoards(host, health, listed));
  submissionRoutes(api, host);
  changeRoutes(api, host);
  controlRoutes(api, host);
  suggestionRoutes(api, host);
  eventRoutes(api, events);

  api.openAPIRegistry.registerComponent("securitySchemes", "token", { type: "http", scheme: "bearer" });
  const about = { openapi: "3.1.0", info: { title: "Slipway", version }, security: [{ token: [] }] };
  api.get("/openapi.json", (context) => context.json(api.getOpenAPI31Document(about)));
  api.notFound(({ req }) => {
    throw refusal(
      "unknown_route",
      `No route is ${req.method} ${clip(req.path, 200)}.`,
      "GET /openapi.json lists them.",
    );
  });
  api.onError((thrown, context) => {
    const error = explain(thrown);
    const status = statusOf(error);
    if (status === 500) host.warn(`${context.req.method} ${clip(context.req.path, 200)}: ${error.message}`);
    const rig = status < 500 ? rigIn(host, context.req.param()) : undefined;
    return context.json({ error: errorNamingRig(error, rig) }, status);
  });
  return api;
}
