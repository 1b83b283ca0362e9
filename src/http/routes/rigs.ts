import * as z from "zod";
import type { Host } from "../../host/host.ts";
import type { Inspections } from "../../operations/rigs/inspections.ts";
import { openOverview } from "../../operations/rigs/overview.ts";
import { type Api, addRoute } from "../route.ts";
import * as schemas from "../schemas.ts";

export function rigRoutes(api: Api, host: Host, inspections: Inspections): void {
  const overview = openOverview(host, inspections);

  addRoute(api, {
    method: "get",
    path: "/v1/rigs",
    operationId: "listRigs",
    summary: "Every rig with its health, workspaces and queue",
    answer: schemas.rigList,
    run: overview.ofAll,
  });

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}",
    operationId: "readRig",
    summary: "One rig, with its last trials",
    params: z.object({ rig: z.string() }),
    answer: schemas.rigDetail,
    run: ({ params }) => overview.ofOne(params.rig),
  });
}
