import type { IncomingMessage, ServerResponse } from "node:http";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import type { Project } from "../../store/apps/projects.ts";
import { projectFolder } from "../find.ts";
import { Previews } from "../previews/serve.ts";
import { sendNotice } from "./notices.ts";
import { createRoutes, type Route } from "./routes.ts";
import { ServedApp, type Site } from "./served-app.ts";

export interface Router {
  /** Answers a request for the host `<slug>.localhost`, where a preview's name may stand for the slug. Never throws. */
  handle(slug: string, request: IncomingMessage, response: ServerResponse): void;
  /** Stops every app at once. */
  close(): Promise<void>;
}

export function createRouter(host: Host): Router {
  const routes = createRoutes(host);
  const apps = new Map<string, ServedApp>();
  const previews = new Previews(host);
  let isClosed = false;
  const routeOf = (slug: string): Route => (isClosed ? "unavailable" : routes(slug));

  const liveSite = (project: Project): Site => ({
    title: `The app ${project.slug}`,
    lock: `app-${project.id}`,
    folder: projectFolder(host, project),
    headers: [],
    wanted() {
      const route = routeOf(project.slug);
      return typeof route === "string" || route.project.id === project.id ? route : "unknown";
    },
    turnAway: (_request, response, notice) => sendNotice(response, notice),
  });

  function appOf(project: Project): ServedApp {
    const app = apps.get(project.id) ?? new ServedApp(host, liveSite(project));
    apps.set(project.id, app);
    return app;
  }

  function dispatch(slug: string, request: IncomingMessage, response: ServerResponse): void {
    const route = routeOf(slug);
    if (typeof route !== "string") appOf(route.project).serve(route.bundle, request, response);
    else if (route === "unknown") previews.handle(slug, request, response);
    else sendNotice(response, route);
  }

  return {
    handle(slug, request, response) {
      try {
        dispatch(slug, request, response);
      } catch (error) {
        host.warn(`A request for the app ${slug} failed: ${explain(error).message}`);
        sendNotice(response, "unavailable");
      }
    },
    async close() {
      isClosed = true;
      await Promise.all([...apps.values(), previews].map((each) => each.close()));
    },
  };
}
