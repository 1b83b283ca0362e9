import { withdraw } from "../../gate/control.ts";
import { checkMayWithdraw } from "../../gate/submissions/submitter.ts";
import { findSubmission, viewOf } from "../../gate/submissions/view.ts";
import { ID, SUBMISSION } from "../shapes.ts";
import { defineTool } from "../tool.ts";

export const landWithdraw = defineTool({
  name: "land_withdraw",
  title: "Withdraw a submission",
  description: "Takes a submission out of the queue. Its commits stay. Someone else's needs the role maintainer.",
  input: { id: ID },
  output: SUBMISSION,
  needs: "author",
  destructive: true,
  idempotent: true,
  mutate({ id }, { binding: { host, rig }, submitter }) {
    const submission = findSubmission(host, rig, id);
    checkMayWithdraw(submitter, submission);
    return viewOf(host, withdraw(host, submission));
  },
});
