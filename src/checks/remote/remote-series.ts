import { version } from "../../../package.json";
import { explain, fault, SlipwayError } from "../../host/errors.ts";
import { shortSha } from "../../host/values/text.ts";
import { UNREACHABLE } from "../../rigs/canonical.ts";
import type { TemporalSettings } from "../../settings/temporal.ts";
import { notRun, type Series } from "../series.ts";
import type { Outcome } from "../trial-types.ts";
import type { Trial } from "../verdicts/reuse.ts";
import { publishCandidate, withdrawCandidate } from "./candidates.ts";
import { CALL_FAILED } from "./client.ts";
import { Dispatch, RUN_LOST } from "./dispatch.ts";
import { type Listener, LogReceiver } from "./log-receiver.ts";
import type { Answer, Order, SentOutcome } from "./messages.ts";

type RemoteSeries = Omit<Series, "onStep"> & Pick<Order, "policies"> & Listener;

function outcomeOf(sent: SentOutcome): Outcome {
  if (!("error" in sent)) return sent;
  const { exit, code, message, hint } = sent.error;
  return { kind: sent.kind, error: new SlipwayError(exit, code, message, hint) };
}

function trialsOf(answer: Answer, { tree, policies }: RemoteSeries, logs: LogReceiver): Trial[] {
  const last = answer.trials.at(-1)?.outcome;
  const isWhole = last && (last.kind !== "passed" || answer.trials.length === policies.length);
  if (!isWhole || (answer.tree !== tree && !("error" in last))) {
    const message = `A worker's answer is not about these checks on the tree ${shortSha(tree)}.`;
    throw fault("bad_answer", message, "Make sure that only Slipway's workers serve this task queue.");
  }
  logs.enter(answer);
  return answer.trials.map((trial) => ({
    ...trial,
    outcome: outcomeOf(trial.outcome),
    runs: trial.runs.map((run) => ({
      ...run,
      log: run.log && logs.pathOf(run.log),
      patch: run.patch && logs.pathOf(run.patch),
    })),
  }));
}

async function handOver(series: RemoteSeries, dispatch: Dispatch): Promise<Trial[]> {
  const { binding, policies, only, reuse, size, submissionId, signal } = series;
  const request = await publishCandidate(series);
  try {
    const answer = await dispatch.run({ version, request, policies, only, reuse, size, submissionId }, signal);
    return trialsOf(answer, series, dispatch.logs);
  } finally {
    await withdrawCandidate(binding, request);
  }
}

/** What `runSeries` gives, from a worker. Never throws. */
export async function runRemotely(series: RemoteSeries, settings: TemporalSettings): Promise<Trial[]> {
  let dispatch: Dispatch | undefined;
  try {
    dispatch = new Dispatch(series.binding.host, settings, new LogReceiver(series.logFolder, series));
    return await handOver(series, dispatch);
  } catch (thrown) {
    if (series.signal.aborted) return [notRun({ kind: "cancelled" })];
    const error = explain(thrown);
    return [notRun({ kind: [RUN_LOST, CALL_FAILED, UNREACHABLE].includes(error.code) ? "lost" : "refused", error })];
  } finally {
    await dispatch?.close();
  }
}
