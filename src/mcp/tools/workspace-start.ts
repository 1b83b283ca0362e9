import * as z from "zod";
import { warnOfMissingHooks } from "../../workspaces/start/populate.ts";
import { startItemOrIssue } from "../../workspaces/start/start.ts";
import { startData } from "../../workspaces/view.ts";
import { NUMBER } from "../forge-text.ts";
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
  async mutate({ item, issue }, { binding, agent, submitter }) {
    const { workspace, created } = await startItemOrIssue(binding, {
      item,
      issue,
      agent,
      ownOnly: !submitter.isMaintainer,
    });
    warnOfMissingHooks(binding, workspace);
    return startData(workspace, created);
  },
});
