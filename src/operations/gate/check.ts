import { checkAndApply } from "../../gate/apply.ts";
import { submit } from "../../gate/submissions/submit.ts";
import { type SubmissionView, viewOf } from "../../gate/submissions/view.ts";
import type { Context, Watch } from "../context.ts";
import { type SubmissionProgress, verdictOf } from "./progress.ts";

export interface CheckInput {
  readonly item?: string;
  readonly branch?: string;
  readonly into?: string;
  readonly adoptPolicy?: boolean;
  readonly fresh?: boolean;
  readonly apply?: boolean;
}

async function requestOf(context: Context, { item, branch, into, adoptPolicy, fresh }: CheckInput) {
  const { submitter } = context;
  return { kind: "check", item, branch, into, adoptPolicy, fresh, here: await context.here(), submitter } as const;
}

/** What `check` says of its submission. */
export function checkData(view: SubmissionView) {
  const { state, failure, id, item, target, regenerated, warnings, checks, checkCounts } = view;
  return { passed: state === "passed", failure, id, item, target, regenerated, warnings, checks, checkCounts };
}

/** Returns once it is queued. */
export const submitCheck = async (context: Context, input: Omit<CheckInput, "apply">): Promise<SubmissionView> =>
  viewOf(context.host, await submit(await context.bind(), await requestOf(context, input)));

export async function check(context: Context, input: CheckInput, watch: Watch<SubmissionProgress> = {}) {
  const [binding, request, { host }] = [await context.bind(), await requestOf(context, input), context];
  const checkOnce = async () => verdictOf(host, (await submit(binding, request)).id, watch);
  const { ended, ...changed } = input.apply
    ? await checkAndApply(binding, request, checkOnce)
    : { ended: await checkOnce() };
  const files: { applied?: readonly string[]; left?: readonly string[] } = changed;
  return { ...checkData(viewOf(host, ended)), ...files };
}
