import * as z from "zod";
import { list } from "../../operations/workspaces/list.ts";
import { NAMES, OVERLAPS, SUBMISSION } from "../shapes.ts";
import { defineTool } from "../tool.ts";

export const workspaceList = defineTool({
  name: "workspace_list",
  title: "List the workspaces",
  description:
    "Every workspace of the repository, whose it is, how it stands against its target, its last submission, and its overlaps: the workspaces whose commits would conflict with its own.",
  input: {},
  output: z.object({
    workspaces: z.array(
      z.object({
        item: z.string(),
        path: z.string(),
        branch: z.string(),
        target: z.string(),
        port: z.number(),
        agent: z.string().nullable(),
        parent: z.string().nullable(),
        head: z.string().nullable(),
        dirty: z.boolean(),
        ahead: z.number(),
        behind: z.number(),
        conflicts: NAMES,
        problem: z.string().nullable(),
        submission: SUBMISSION.pick({ id: true, state: true }).nullable(),
        overlaps: OVERLAPS.optional(),
      }),
    ),
  }),
  read: (_, context) => list(context, {}),
});
