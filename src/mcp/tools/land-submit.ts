import * as z from "zod";
import { submit } from "../../operations/gate/land.ts";
import { ITEM, SUBMISSION, WAIT_SECONDS } from "../shapes.ts";
import { defineTool } from "../tool.ts";
import { awaitVerdict } from "../verdict.ts";

export const landSubmit = defineTool({
  name: "land_submit",
  title: "Submit work to the gate",
  description:
    "Queues a workspace's last commit, which lands if the checks pass on its merge with the target. Follow it with land_status. A change to slipway.toml needs the role maintainer.",
  input: {
    item: ITEM,
    wait_seconds: WAIT_SECONDS,
    again: z.boolean().optional().describe("Land it though an earlier landing was reverted or differs."),
    priority: z.enum(["high", "normal", "low"]).optional().describe("Only a maintainer may raise it."),
  },
  output: SUBMISSION,
  needs: "author",
  destructive: false,
  idempotent: true,
  mutate: ({ item, again, priority }, context) => submit(context, { item, again, priority }),
  follow: ({ id }, { wait_seconds }, context) => awaitVerdict(context, id, wait_seconds),
});
