import * as z from "zod";
import { propose } from "../../operations/forges/offer.ts";
import { ITEM } from "../shapes.ts";
import { defineTool } from "../tool.ts";

export const requestOpen = defineTool({
  name: "request_open",
  title: "Open or update a request",
  description:
    "Pushes a workspace's commits and opens its merge request, linked to its issue. Call it again after more commits: it updates the same request. It lands nothing.",
  input: {
    item: ITEM,
    title: z.string().optional().describe("Default: the issue's title, or the first commit's subject."),
    body: z.string().optional().describe("The description. One that people have edited stays."),
    draft: z.boolean().optional().describe("True marks it as a draft, false as ready."),
  },
  output: z.object({
    item: z.string(),
    issue: z.number().nullable(),
    outcome: z.enum(["opened", "updated", "unchanged"]),
    branch: z.string(),
    target: z.string(),
    head: z.string(),
    request: z.object({ number: z.number(), url: z.string(), state: z.string(), draft: z.boolean() }),
  }),
  usesForge: true,
  needs: "author",
  destructive: false,
  idempotent: true,
  mutate: (input, context) => propose(context, input),
});
