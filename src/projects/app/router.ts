import type { IncomingMessage, ServerResponse } from "node:http";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import type { Project } from "../../store/apps/projects.ts";
import { APP_LIMITS } from "./limits.ts";
import { LiveApp } from "./live-app.ts";
import { sendNotice } from "./notices.ts";
import { createRoutes, type Route } from "./routes.ts";

export interface Router {
  /** Answers a request for the host `<slug>.localhost`. Never throws. */
  handle(slug: string, request: IncomingMessage, response: ServerResponse): void;
  /** Stops every app at once. */
  close(): Promise<void>;
}

export function createRouter(host: Host): Router {
  const routes = createRoutes(host);
  const apps = new Map<string, LiveApp>();
  let isClosed = false;
  const routeOf = (slug: string): Route => (isClosed ? "unavailable" : routes(slug));

  function appOf(project: Project): LiveApp {
    const app = apps.get(project.id) ?? new LiveApp(host, project, () => routeOf(project.slug));
    apps.set(project.id, app);
    return app;
  }

  function dispatch(slug: string, request: IncomingMessage, response: ServerResponse): void {
    const route = routeOf(slug);
    if (typeof route === "string") sendNotice(response, route);
    else if (!request.url?.startsWith("/")) sendNotice(response, "badAddress");
    else if (Number(request.headers["content-length"]) > APP_LIMITS.bodyBytes) sendNotice(response, "tooLarge");
    else appOf(route.project).serve(route.bundle, request, response);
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
      await Promise.all([...apps.values()].map((app) => app.close()));
    },
  };
}
