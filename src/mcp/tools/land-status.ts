import { gateStatus } from "../../gate/status.ts";
import { findSubmission } from "../../gate/submissions/view.ts";
import { rigById } from "../../store/repositories/rigs.ts";
import { ID, SUBMISSION, WAIT_SECONDS } from "../shapes.ts";
import { defineTool } from "../tool.ts";
import { awaitVerdict } from "../verdict.ts";

export const landStatus = defineTool({
  name: "land_status",
  title: "Get a submission's verdict",
  description: "A submission's state. Call again while it is queued or testing. `failure` says what to fix.",
  input: { id: ID, wait_seconds: WAIT_SECONDS },
  output: SUBMISSION,
  read({ id, wait_seconds }, context) {
    const { host } = context.binding;
    const rig = rigById(host, context.binding.rig.id) ?? context.binding.rig;
    const submission = findSubmission(host, rig, id);
    // Reading the status replaces a killed runner, which a caller that never waits would not notice.
    if (submission.endedAt === null && gateStatus(host, rig, 0).paused)
      host.warn("The queue is paused. It lands nothing until someone runs `slipway resume`.");
    return awaitVerdict(context, submission.id, wait_seconds);
  },
});
