import * as z from "zod";
import { defineTool } from "../tool.ts";

export const assessParity = defineTool({
  name: "assess_parity",
  title: "See what is out of date",
  description:
    "Whether this server's own code is stale, which blocks changes until it restarts, and whether the rig is behind its canonical, which blocks nothing.",
  input: {},
  output: z.object({
    server_implementation: z.object({
      startup_head: z.string().nullable(),
      current_head: z.string().nullable(),
      stale: z.boolean(),
      restart_required: z.boolean(),
    }),
    target_repository: z.object({
      head: z.string().nullable(),
      canonical_head: z.string().nullable(),
      stale: z.boolean(),
    }),
  }),
  read: async (_, { guard, bind }) => guard.parity(await bind()),
});
