// A worker's side of one run.
import { join } from "node:path";
import type { Context } from "@temporalio/activity";
import { version } from "../../../package.json";
import { treeOf } from "../../git/history/history.ts";
import { EXIT, explain, refusal } from "../../host/errors.ts";
import { makeFolder } from "../../host/files/files.ts";
import type { Host } from "../../host/host.ts";
import { shortSha } from "../../host/values/text.ts";
import { trialLogs } from "../../store/queue/trials.ts";
import { promoteLanded } from "../caches/promote.ts";
import { notRun, planSeries, runSeries, type Series } from "../series.ts";
import type { Outcome } from "../trial-types.ts";
import { revoke } from "../verdicts/revoke.ts";
import { LogSender } from "./log-sender.ts";
import type { Answer, Order, SentOutcome } from "./messages.ts";
import { fetchCandidate } from "./worker-rig.ts";

/** Also how soon a cancelled run hears of it. */
export const HEARTBEAT_MS = 500;

export interface Workplace {
  /** The worker's own home. */
  readonly host: Host;
  readonly name: string;
  readonly onNews: (news: string) => void;
}

let lastNumber = 0;

/** Numbered, as the clean-up of old logs expects. */
function newLogFolder(host: Host): string {
  lastNumber = Math.max(lastNumber + 1, Date.now());
  return makeFolder(join(trialLogs(host), String(lastNumber)));
}

function sendable(outcome: Outcome, worker: string): SentOutcome {
  if (!("error" in outcome)) return outcome;
  const { exit, code, message, hint } = outcome.error;
  return { kind: outcome.kind, error: { exit, code, message: `On the worker ${worker}: ${message}`, hint } };
}

async function prepare(host: Host, { request, policies, revoked, version: wanted }: Order) {
  if (wanted !== version) {
    const message = `It runs Slipway ${version}, and the runner runs ${wanted}.`;
    throw refusal("other_version", message, "Install the same version on both machines.");
  }
  const binding = await fetchCandidate(host, request);
  if (revoked) await revoke(binding, request.target, revoked);
  await promoteLanded(binding, request.target, request.base);
  return { binding, plan: await planSeries(binding, policies), tree: await treeOf(binding.git, request.commit) };
}

async function answer({ host, name }: Workplace, order: Order, context: Context): Promise<Answer> {
  const { attempt, taskQueue, workflowExecution } = context.info;
  const prepared = await prepare(host, order).catch(explain);
  if (prepared instanceof Error) {
    const outcome: Outcome = { kind: prepared.exit === EXIT.refused ? "refused" : "lost", error: prepared };
    const trials = [{ ...notRun(outcome), outcome: sendable(outcome, name) }];
    return { attempt, confinement: `worker ${name}, which ran nothing`, tree: null, trials };
  }
  const { binding, plan, tree } = prepared;
  const confinement = `worker ${name}, ${plan.about.executor}: ${plan.about.confinement}`;
  const to = { client: context.client, workflowId: workflowExecution?.workflowId ?? "", taskQueue, attempt };
  const logs = new LogSender(to, newLogFolder(host), confinement);
  const timer = setInterval(() => logs.tend(), HEARTBEAT_MS / 2);
  const { commit, target, base } = order.request;
  const { only, reuse, size, submissionId } = order;
  const series: Series = {
    ...{ binding, commit, tree, target, base, only, reuse, size, submissionId },
    logFolder: logs.folder,
    signal: context.cancellationSignal,
    onStep: (step, log) => logs.begin(step, log),
  };
  const results = await runSeries(series, plan).finally(() => clearInterval(timer));
  const trials = results.map((trial) => ({
    ...trial,
    outcome: sendable(trial.outcome, name),
    runs: trial.runs.map((run) => ({
      ...run,
      log: run.log && logs.nameOf(run.log),
      patch: run.patch && logs.sendWhole(run.patch),
    })),
  }));
  context.cancellationSignal.throwIfAborted();
  await logs.finish();
  return { attempt, confinement, tree, trials };
}

/** Throws, and so gives no outcome, when the run is cancelled, the worker is ending or the logs did not get through. */
export async function runOrder(workplace: Workplace, order: Order, context: Context): Promise<Answer> {
  const say = (news: string): void => workplace.onNews(`${order.request.rig} ${shortSha(order.request.tree)}: ${news}`);
  const timer = setInterval(() => context.heartbeat(), HEARTBEAT_MS);
  say("started");
  try {
    const result = await answer(workplace, order, context);
    const outcome = result.trials.at(-1)?.outcome;
    say(outcome && "error" in outcome ? `${outcome.error.message} ${outcome.error.hint}` : `${outcome?.kind}`);
    return result;
  } catch (error) {
    say(context.cancellationSignal.aborted ? "cancelled" : `given up: ${explain(error).message}`);
    throw error;
  } finally {
    clearInterval(timer);
  }
}
