import { CONTRACT } from "../../checks/policy/built-in.ts";
import type { Check } from "../../checks/policy/types.ts";
import type { TrialRequest } from "../../checks/trial-types.ts";
import { declaredRemovals } from "../../gate/landing/route-trailers.ts";
import { treeOf } from "../../git/history/history.ts";
import { oneLine, plural } from "../../host/values/text.ts";
import type { Project } from "../../store/apps/projects.ts";
import { keepRoutes, routesOf } from "../artifacts.ts";
import { routesAlone } from "./alone.ts";
import { printRouteTable } from "./route-table.ts";

async function routesOfBase({ binding, base, signal }: TrialRequest, project: Project): Promise<string[] | undefined> {
  const tree = await treeOf(binding.git, base);
  const kept = routesOf(binding.host, project, tree);
  if (kept) return kept;
  const routes = await routesAlone(binding, base, signal);
  if (routes) keepRoutes(binding.host, project, tree, routes);
  return routes;
}

const undeclared = (routes: readonly string[]): string =>
  [
    `It removes ${plural(routes.length, "route")} that no commit declares. Put each back, or end a commit's message with:`,
    ...routes.map((route) => `Removes-Route: ${oneLine(route)}`),
  ].join("\n");

/**
 * A batch excuses no removal, since one member's trailer could cover for another's. The queue then splits it, and the
 * submission that removes a route is judged alone, on its own trailers.
 */
export async function planContract(request: TrialRequest, project: Project, baseHasApp: boolean): Promise<Check> {
  const { binding, commit, base, tree, size = 1 } = request;
  const declared = size > 1 ? [] : await declaredRemovals(binding.git, commit, [base]);
  return {
    ...CONTRACT,
    keyedOn: [base, declared],
    async perform(performance) {
      const routes = await printRouteTable(performance);
      if (!Array.isArray(routes)) return routes;
      const before = baseHasApp && commit !== base ? await routesOfBase(request, project) : undefined;
      const allowed = new Set([...routes, ...declared]);
      const removed = (before ?? []).filter((route) => !allowed.has(route));
      if (removed.length > 0) return { kind: "rejected", reason: undeclared(removed) };
      keepRoutes(binding.host, project, tree, routes);
      const against = before ? `the base has ${before.length}` : "there is no earlier table to compare with";
      performance.options.output(Buffer.from(`${plural(routes.length, "route")}; ${against}.\n`));
      return { kind: "exited", status: 0 };
    },
  };
}
