import { withdraw } from "../../operations/gate/control.ts";
import { ID, SUBMISSION } from "../shapes.ts";
import { defineTool } from "../tool.ts";
import { inBrief } from "../verdict.ts";

export const landWithdraw = defineTool({
  name: "land_withdraw",
  title: "Withdraw a submission",
  description: "Takes a submission out of the queue. Its commits stay. Someone else's needs the role maintainer.",
  input: { id: ID },
  output: SUBMISSION,
  needs: "author",
  destructive: true,
  idempotent: true,
  mutate: async (input, context) => inBrief(await withdraw(context, input)),
});
