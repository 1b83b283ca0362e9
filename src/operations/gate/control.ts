import * as control from "../../gate/control.ts";
import { checkMayWithdraw } from "../../gate/submissions/submitter.ts";
import { findSubmission, viewOf } from "../../gate/submissions/view.ts";
import type { Context } from "../context.ts";

export async function withdraw(context: Context, { id, force }: { id: number | string; force?: boolean }) {
  const { host, submitter } = context;
  const submission = findSubmission(host, await context.rig(), id);
  if (submitter) checkMayWithdraw(submitter, submission);
  return viewOf(host, control.withdraw(host, submission, force));
}

export async function pause(context: Context) {
  const rig = await context.rig();
  control.pause(context.host, rig);
  return { rig: rig.name, paused: true };
}

export async function resume(context: Context) {
  const rig = await context.rig();
  return { rig: rig.name, paused: false, released: control.resume(context.host, rig) };
}
