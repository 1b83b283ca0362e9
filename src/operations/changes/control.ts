import { cleanChange as clean } from "../../changes/clean.ts";
import * as control from "../../changes/control.ts";
import { createChange } from "../../changes/create.ts";
import { changeView } from "../../changes/view.ts";
import type { Context, Watch } from "../context.ts";
import { type ChangeProgress, endOf } from "./progress.ts";
import { type ChangeInput, chosenChange } from "./read.ts";

export { GOAL_LIMIT } from "../../changes/create.ts";

/** False returns once the change is under way. */
type Waits = { readonly wait?: boolean };

/** For a caller that may send a request twice. `replayed` says that an earlier one made the change. */
export async function requestChange(context: Context, input: { goal: string; clientRequestId?: string }) {
  const { change, replayed } = await createChange(await context.bind(), input);
  return { change: changeView(context.host, change), replayed };
}

export async function change(
  context: Context,
  { goal, wait }: Waits & { goal: string },
  watch: Watch<ChangeProgress> = {},
) {
  const made = await createChange(await context.bind(), { goal });
  return wait === false ? changeView(context.host, made.change) : endOf(context.host, made.change, watch);
}

export const waitForChange = async (context: Context, input: ChangeInput, watch: Watch<ChangeProgress> = {}) =>
  endOf(context.host, await chosenChange(context, input), watch);

export async function retryChange(context: Context, input: ChangeInput & Waits, watch: Watch<ChangeProgress> = {}) {
  const found = await chosenChange(context, input);
  const retried = await control.retryChange(await context.bind(), found);
  return input.wait === false ? changeView(context.host, retried) : endOf(context.host, retried, watch);
}

export const cancelChange = async (context: Context, input: ChangeInput) =>
  changeView(context.host, await control.cancelChange(context.host, await chosenChange(context, input)));

export async function cleanChange(context: Context, input: ChangeInput) {
  const found = await chosenChange(context, input);
  await clean(await context.bind(), found);
  return changeView(context.host, found);
}
