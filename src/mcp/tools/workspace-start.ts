import * as z from "zod";
import { start } from "../../operations/workspaces/start.ts";
import { NUMBER } from "../forge-text.ts";
import { withSetupOutput } from "../setup-output.ts";
import { ITEM } from "../shapes.ts";
import { defineTool } from "../tool.ts";

export const workspaceStart = defineTool({
  name: "workspace_start",
  title: "Start a workspace",
  description:
    "Gives a work item, or an issue, its own folder, branch and port. Edit files under the returned `path`. Starting an item again returns the same workspace, with a warning of what is in it. Another agent's needs the role maintainer.",
  input: {
    item: ITEM.optional(),
    issue: NUMBER.optional().describe("The number of its issue, which names the workspace when there is no item."),
    from: z.string().optional().describe("An item to stack it on, a branch or a commit. Default: the target's tip."),
    setup: z.boolean().optional().describe("Install the dependencies, with the policy's toolchain step."),
  },
  output: z.object({
    item: z.string(),
    path: z.string(),
    branch: z.string(),
    base: z.string(),
    port: z.number(),
    target: z.string(),
    agent: z.string().nullable(),
    issue: z.number().nullable(),
    created: z.boolean(),
  }),
  needs: "author",
  destructive: false,
  idempotent: true,
  mutate: (input, context) =>
    withSetupOutput((watch) =>
      start(context, { ...input, agent: context.agent, ownOnly: !context.submitter.isMaintainer }, watch),
    ),
});
