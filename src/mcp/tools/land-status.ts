import { submission } from "../../operations/gate/wait.ts";
import { ID, SUBMISSION, WAIT_SECONDS } from "../shapes.ts";
import { defineTool } from "../tool.ts";
import { awaitVerdict } from "../verdict.ts";

export const landStatus = defineTool({
  name: "land_status",
  title: "Get a submission's verdict",
  description:
    "A submission's state, or a check's. Call again while it is queued or testing. `failure` says what to fix.",
  input: { id: ID, wait_seconds: WAIT_SECONDS },
  output: SUBMISSION,
  read: async ({ id, wait_seconds }, context) =>
    awaitVerdict(context, (await submission(context, { id })).id, wait_seconds),
});
