import * as z from "zod";
import { commit } from "../../operations/workspaces/commit.ts";
import { ITEM, NAMES, OVERLAPS } from "../shapes.ts";
import { defineTool } from "../tool.ts";

export const workspaceCommit = defineTool({
  name: "workspace_commit",
  title: "Commit a workspace",
  description:
    "Commits every edited, new and deleted file of a workspace, and concludes a merge. Runs no hook. Refuses leftover conflict markers. Warns of newOverlaps: other workspaces that this commit brings it into conflict with.",
  input: { item: ITEM, message: z.string().describe("The commit's message.") },
  output: z.object({
    item: z.string(),
    path: z.string(),
    head: z.string(),
    paths: NAMES,
    merged: z.boolean(),
    newOverlaps: OVERLAPS,
  }),
  needs: "author",
  destructive: false,
  idempotent: false,
  mutate: (input, context) => commit(context, input),
});
