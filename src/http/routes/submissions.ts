import * as z from "zod";
import { followLog } from "../../gate/submissions/follow-log.ts";
import { timelineOfSubmission } from "../../gate/submissions/timeline.ts";
import { findSubmission, viewOf } from "../../gate/submissions/view.ts";
import type { Host } from "../../host/host.ts";
import { rigNamed } from "../../rigs/locate.ts";
import { type Api, addRoute, wholeNumber } from "../route.ts";
import * as schemas from "../schemas.ts";

const params = z.object({ rig: z.string(), id: z.string() });

export function submissionRoutes(api: Api, host: Host): void {
  const find = ({ rig, id }: z.infer<typeof params>) => findSubmission(host, rigNamed(host, rig), id);

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/submissions/{id}",
    operationId: "readSubmission",
    summary: "A submission with its failure card and its trials",
    params,
    answer: schemas.submissionDetail,
    run({ params }) {
      const submission = find(params);
      return { submission: viewOf(host, submission), trials: timelineOfSubmission(host, submission) };
    },
  });

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/submissions/{id}/log",
    operationId: "readLog",
    summary: "The output of the trial that a submission is in, or that decided it",
    params,
    query: z.object({ offset: wholeNumber.default(0).describe("The `nextOffset` of the answer before") }),
    answer: schemas.logPart,
    run: ({ params, query }) => followLog(host, find(params), query.offset),
  });
}
