import * as z from "zod";
import { finish } from "../../operations/workspaces/finish.ts";
import { ITEM } from "../shapes.ts";
import { defineTool } from "../tool.ts";

export const workspaceFinish = defineTool({
  name: "workspace_finish",
  title: "Finish a workspace",
  description:
    "Removes a workspace and its branch. Refuses uncommitted or unlanded work, which workspace_abandon gives up.",
  input: { item: ITEM },
  output: z.object({ item: z.string(), path: z.string(), keptId: z.number() }),
  needs: "author",
  destructive: true,
  idempotent: true,
  mutate: (input, context) => finish(context, input),
});
