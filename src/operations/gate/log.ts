import type { Reach } from "../../checks/output/part.ts";
import { followLog } from "../../gate/submissions/follow-log.ts";
import { submissionLog } from "../../gate/submissions/log.ts";
import { timelineOfSubmission } from "../../gate/submissions/timeline.ts";
import { findSubmission, viewOf } from "../../gate/submissions/view.ts";
import type { Context } from "../context.ts";

type Named = { readonly id: number | string };

const find = async (context: Context, { id }: Named) => findSubmission(context.host, await context.rig(), id);

export const log = async (context: Context, input: Named) => submissionLog(context.host, await find(context, input));

/** The output of the trial that a submission is in, or that decided it, from an offset on. */
export const logPart = async (context: Context, input: Named & Reach) =>
  followLog(context.host, await find(context, input), input);

export async function timeline(context: Context, input: Named) {
  const submission = await find(context, input);
  return { submission: viewOf(context.host, submission), trials: timelineOfSubmission(context.host, submission) };
}
