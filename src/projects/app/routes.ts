import type { Host } from "../../host/host.ts";
import { type Project, projectBySlug } from "../../store/apps/projects.ts";
import { servedRelease } from "../../store/apps/releases.ts";
import { revision } from "../../store/database/revision.ts";
import type { Notice } from "./notices.ts";

/** A project and the folder of the bundle that it serves, or what to say instead. */
export type Route = { readonly project: Project; readonly bundle: string } | Notice;

function readRoute(host: Host, slug: string): Route {
  const project = projectBySlug(host, slug);
  if (!project) return "unknown";
  if (project.status === "archived") return "archived";
  const release = servedRelease(host, project.id);
  return release ? { project, bundle: release.folder } : "unbuilt";
}

/** Remembers each route until the database is written to, so an answer is cheap and never stale. */
export function createRoutes(host: Host): (slug: string) => Route {
  const known = new Map<string, Route>();
  let seen = "";
  return (slug) => {
    const now = revision(host);
    if (now !== seen) known.clear();
    seen = now;
    const route = known.get(slug) ?? readRoute(host, slug);
    if (route !== "unknown") known.set(slug, route);
    return route;
  };
}
