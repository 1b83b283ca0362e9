import * as control from "../../gate/control.ts";
import { readPriority, reprioritize } from "../../gate/submissions/priority.ts";
import { checkMayWithdraw } from "../../gate/submissions/submitter.ts";
import { findSubmission, viewOf } from "../../gate/submissions/view.ts";
import { committerOf } from "../../git/objects/commits.ts";
import { summonRunner } from "../../runner-client/summon.ts";
import { disputedLandings } from "../../store/queue/landings.ts";
import type { Context } from "../context.ts";
import { audited } from "./audited.ts";

export const withdraw = (context: Context, { id, force }: { id: number | string; force?: boolean }) =>
  audited(context, "withdraw", { id, force }, async () => {
    const { host, submitter } = context;
    const submission = findSubmission(host, await context.rig(), id);
    if (submitter) checkMayWithdraw(submitter, submission);
    return viewOf(host, control.withdraw(host, submission, force));
  });

/** An approval is in the name of the rig's git user. */
export async function approverOf(context: Context): Promise<string> {
  context.submitter?.requireMaintainer("approve a submission");
  const { name, email } = committerOf((await context.bind()).config);
  return `${name} <${email}>`;
}

/** Returns at once. */
export const approve = (context: Context, { id }: { id: number | string }) =>
  audited(context, "approve", { id }, async () => {
    const [{ host }, by] = [context, await approverOf(context)];
    return viewOf(host, control.approve(host, findSubmission(host, await context.rig(), id), by));
  });

export const prioritize = (context: Context, { id, priority }: { id: number | string; priority: string }) =>
  audited(context, "priority", { id, priority }, async () => {
    const { host, submitter } = context;
    const [submission, wanted] = [findSubmission(host, await context.rig(), id), readPriority(priority)];
    const change = (open: typeof submission): void => reprioritize(host, open, wanted, submitter);
    return viewOf(host, control.whileOpen(host, submission, change));
  });

export const pause = (context: Context) =>
  audited(context, "pause", {}, async () => {
    const rig = await context.rig();
    control.pause(context.host, rig);
    return { rig: rig.name, paused: true };
  });

/** Unlike `resume`, it ends no pause and accepts nothing. */
export const startRunner = (context: Context) =>
  audited(context, "start-runner", {}, async () => ({ started: summonRunner(context.host) }));

export const listDisputed = async (context: Context) => ({
  landings: disputedLandings(context.host, (await context.rig()).id),
});

export const resume = (context: Context) =>
  audited(context, "resume", {}, async () => {
    const rig = await context.rig();
    return { rig: rig.name, paused: false, released: control.resume(context.host, rig) };
  });
