import { cleanChange as clean } from "../../changes/clean.ts";
import * as control from "../../changes/control.ts";
import { type ChangeRequest, createChange } from "../../changes/create.ts";
import * as review from "../../changes/review.ts";
import { changeView } from "../../changes/view.ts";
import type { Change } from "../../store/apps/changes.ts";
import type { Context, Watch } from "../context.ts";
import { approverOf } from "../gate/control.ts";
import { type ChangeProgress, endOf } from "./progress.ts";
import { type ChangeInput, chosenChange } from "./read.ts";

export { GOAL_LIMIT } from "../../changes/create.ts";

/** False returns once the change is under way. */
type Waits = { readonly wait?: boolean };

/** `revision` is the one that the caller saw. */
type Answer = ChangeInput & Waits & { readonly revision?: number };

const followed = async ({ host }: Context, change: Change, { wait }: Waits, watch: Watch<ChangeProgress>) =>
  wait === false ? changeView(host, change) : endOf(host, change, watch);

/** For a caller that may send a request twice. `replayed` says that an earlier one made the change. */
export async function requestChange(context: Context, input: ChangeRequest) {
  const { change, replayed } = await createChange(await context.bind(), input);
  return { change: changeView(context.host, change), replayed };
}

export async function change(
  context: Context,
  { goal, review, request, wait }: Waits & Omit<ChangeRequest, "clientRequestId">,
  watch: Watch<ChangeProgress> = {},
) {
  const made = await createChange(await context.bind(), { goal, review, request });
  return followed(context, made.change, { wait }, watch);
}

export const waitForChange = async (context: Context, input: ChangeInput, watch: Watch<ChangeProgress> = {}) =>
  endOf(context.host, await chosenChange(context, input), watch);

export async function retryChange(context: Context, input: ChangeInput & Waits, watch: Watch<ChangeProgress> = {}) {
  const found = await chosenChange(context, input);
  const retried = await control.retryChange(await context.bind(), found);
  return followed(context, retried, input, watch);
}

export async function approveChange(context: Context, input: Answer, watch: Watch<ChangeProgress> = {}) {
  const [found, by] = [await chosenChange(context, input), await approverOf(context)];
  return followed(context, review.approveChange(context.host, found, by, input.revision), input, watch);
}

export async function amendChange(
  context: Context,
  input: Answer & { feedback: string },
  watch: Watch<ChangeProgress> = {},
) {
  const found = await chosenChange(context, input);
  return followed(context, review.amendChange(context.host, found, input.feedback, input.revision), input, watch);
}

export const cancelChange = async (context: Context, input: ChangeInput) =>
  changeView(context.host, await control.cancelChange(context.host, await chosenChange(context, input)));

export async function cleanChange(context: Context, input: ChangeInput) {
  const found = await chosenChange(context, input);
  await clean(await context.bind(), found);
  return changeView(context.host, found);
}
