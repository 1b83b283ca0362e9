import * as z from "zod";
import { updateFromTarget } from "../../workspaces/edit/update.ts";
import { findWorkspace } from "../../workspaces/find.ts";
import { updateData } from "../../workspaces/view.ts";
import { ITEM, NAMES } from "../shapes.ts";
import { defineTool } from "../tool.ts";

export const workspaceUpdate = defineTool({
  name: "workspace_update",
  title: "Merge the target into a workspace",
  description:
    "Merges the target branch in. On a conflict, the files in `paths` hold markers: resolve them, then call workspace_commit.",
  input: {
    item: ITEM,
    unstack: z.boolean().optional().describe("Drop the commits of the item that it is stacked on."),
  },
  output: z.object({
    item: z.string(),
    path: z.string(),
    outcome: z.enum(["current", "merged", "conflict"]),
    paths: NAMES,
    incoming: NAMES,
    restacked: z.boolean(),
  }),
  needs: "author",
  destructive: false,
  idempotent: true,
  async mutate({ item, unstack }, { binding }) {
    const workspace = findWorkspace(binding, item, undefined);
    return updateData(workspace, await updateFromTarget(binding, workspace, { unstack }));
  },
});
