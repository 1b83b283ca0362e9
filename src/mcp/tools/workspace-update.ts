import * as z from "zod";
import { update } from "../../operations/workspaces/update.ts";
import { withSetupOutput } from "../setup-output.ts";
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
    setup: z.boolean().optional().describe("Then install the dependencies, which `stale` asks for."),
  },
  output: z.object({
    item: z.string(),
    path: z.string(),
    outcome: z.enum(["current", "merged", "conflict"]),
    paths: NAMES,
    incoming: NAMES,
    stale: NAMES,
    restacked: z.boolean(),
    regenerated: NAMES,
    failure: z.string().nullable(),
  }),
  needs: "author",
  destructive: false,
  idempotent: true,
  mutate: (input, context) => withSetupOutput((watch) => update(context, input, watch)),
});
