import * as z from "zod";
import { abandon } from "../../operations/workspaces/abandon.ts";
import { ITEM } from "../shapes.ts";
import { defineTool } from "../tool.ts";

export const workspaceAbandon = defineTool({
  name: "workspace_abandon",
  title: "Give up a workspace",
  description:
    "Withdraws an item's open submissions, and removes its workspace with any uncommitted or unlanded work. A maintainer can restore it for 7 days.",
  input: { item: ITEM },
  output: z.object({ item: z.string(), path: z.string(), keptId: z.number(), withdrawn: z.array(z.number()) }),
  needs: "author",
  destructive: true,
  idempotent: true,
  mutate: (input, context) => abandon(context, input),
});
