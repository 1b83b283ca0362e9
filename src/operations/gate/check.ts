import { checkAndApply } from "../../gate/apply.ts";
import { submit } from "../../gate/submissions/submit.ts";
import { viewOf } from "../../gate/submissions/view.ts";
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

export async function check(context: Context, input: CheckInput, watch: Watch<SubmissionProgress> = {}) {
  const { item, branch, into, adoptPolicy, fresh } = input;
  const [binding, here, { host, submitter }] = [await context.bind(), await context.here(), context];
  const request = { kind: "check", item, branch, into, adoptPolicy, fresh, here, submitter } as const;
  const checkOnce = async () => verdictOf(host, (await submit(binding, request)).id, watch);
  const { ended, ...changed } = input.apply
    ? await checkAndApply(binding, request, checkOnce)
    : { ended: await checkOnce() };
  const { id, failure, target, regenerated, warnings, checks, checkCounts } = viewOf(host, ended);
  const files: { applied?: readonly string[]; left?: readonly string[] } = changed;
  return {
    passed: ended.state === "passed",
    failure,
    id,
    item: ended.item,
    target,
    regenerated,
    warnings,
    checks,
    checkCounts,
    ...files,
  };
}
