import * as z from "zod";
import type { Host } from "../../host/host.ts";
import { remoteContext } from "../../operations/context.ts";
import { logPart, timeline } from "../../operations/gate/log.ts";
import { type Api, addRoute, outputQuery } from "../route.ts";
import * as schemas from "../schemas.ts";

const params = z.object({ rig: z.string(), id: z.string() });

export function submissionRoutes(api: Api, host: Host): void {
  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/submissions/{id}",
    operationId: "readSubmission",
    summary: "A submission with its failure card and its trials",
    params,
    answer: schemas.submissionDetail,
    run: ({ params: { rig, id } }) => timeline(remoteContext(host, rig), { id }),
  });

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/submissions/{id}/log",
    operationId: "readLog",
    summary: "The output of the trial that a submission is in, or that decided it",
    params,
    query: outputQuery,
    answer: schemas.logPart,
    run: ({ params: { rig, id }, query }) => logPart(remoteContext(host, rig), { id, ...query }),
  });
}
