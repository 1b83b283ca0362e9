import { readPriority } from "../../gate/submissions/priority.ts";
import { submit as submitWork } from "../../gate/submissions/submit.ts";
import { type SubmissionView, viewOf } from "../../gate/submissions/view.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import type { Context, Watch } from "../context.ts";
import { audited } from "./audited.ts";
import { type SubmissionProgress, verdictOf } from "./progress.ts";

export interface LandInput {
  readonly item?: string;
  readonly branch?: string;
  readonly into?: string;
  readonly request?: number | string;
  readonly adoptPolicy?: boolean;
  readonly again?: boolean;
  readonly priority?: string;
  /** False returns once it is queued. */
  readonly wait?: boolean;
}

async function submitInput(context: Context, input: LandInput): Promise<Submission> {
  const { item, branch, into, request, adoptPolicy, again } = input;
  const priority = input.priority === undefined ? undefined : readPriority(input.priority);
  const [binding, { submitter }] = [await context.bind(), context];
  if (request === undefined)
    return submitWork(binding, {
      kind: "land",
      item,
      branch,
      into,
      adoptPolicy,
      again,
      priority,
      submitter,
      here: await context.here(),
    });
  // Only this needs the forges' clients.
  const { submitNumbered } = await import("../../gate/requests/submit-request.ts");
  return submitNumbered(binding, String(request), { item, branch, into, adoptPolicy, priority });
}

/** To name a priority is a control. */
function enqueue(context: Context, input: LandInput): Promise<Submission> {
  const { item, branch, request, priority } = input;
  if (priority === undefined) return submitInput(context, input);
  return audited(context, "priority", { item, branch, request, priority }, () => submitInput(context, input));
}

/** Returns at once, even while a report to the forge is still owed. */
export const submit = async (context: Context, input: LandInput): Promise<SubmissionView> =>
  viewOf(context.host, await enqueue(context, input));

export async function land(
  context: Context,
  input: LandInput,
  watch: Watch<SubmissionProgress> = {},
): Promise<SubmissionView> {
  const { host } = context;
  const queued = await enqueue(context, input);
  return viewOf(
    host,
    input.wait === false && queued.endedAt === null ? queued : await verdictOf(host, queued.id, watch),
  );
}
