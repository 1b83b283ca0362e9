import * as z from "zod";
import type { Host } from "../../host/host.ts";
import { remoteContext } from "../../operations/context.ts";
import { LONGEST_PAGE, listSubmissions, submissionDiff } from "../../operations/gate/history.ts";
import { MOST_DAYS, stats } from "../../operations/gate/stats.ts";
import * as schemas from "../history-schemas.ts";
import { type Api, addRoute, wholeNumber } from "../route.ts";

const params = z.object({ rig: z.string() });

/** A form sends an empty value for a field that was left alone. */
const field = <Schema extends z.ZodType>(schema: Schema, description: string) =>
  z
    .preprocess((value) => value || undefined, schema.optional())
    .optional()
    .describe(description);

export function historyRoutes(api: Api, host: Host): void {
  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/submissions",
    operationId: "listSubmissions",
    summary: "A page of the submissions that meet every filter, newest first",
    params,
    query: z.object({
      item: field(z.string(), "Its exact name"),
      agent: field(z.string(), "Its exact name"),
      state: field(z.string(), "One, or several with commas between them"),
      q: field(z.string(), "Text in the item, agent, failed check or summary; a number; the start of a head or commit"),
      kind: field(z.enum(["land", "check", "all"]), "By default land"),
      cursor: field(z.string(), "The `nextCursor` of the page before"),
      limit: field(wholeNumber.min(1).max(LONGEST_PAGE), "By default 50"),
    }),
    answer: schemas.submissionList,
    run: ({ params, query }) => listSubmissions(remoteContext(host, params.rig), query),
  });

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/submissions/{id}/diff",
    operationId: "readSubmissionDiff",
    summary: "A submission's own work: its commits, files and patch",
    params: params.extend({ id: z.string() }),
    answer: schemas.submissionDiff,
    run: ({ params: { rig, id } }) => submissionDiff(remoteContext(host, rig), { id }),
  });

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/stats",
    operationId: "readStats",
    summary: "Throughput, waits, and each check's runs",
    params,
    query: z.object({ days: field(wholeNumber.min(1).max(MOST_DAYS), "By default 7") }),
    answer: schemas.stats,
    run: ({ params, query }) => stats(remoteContext(host, params.rig), query),
  });
}
