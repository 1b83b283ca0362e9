import { basename, join } from "node:path";
import { version } from "../../../package.json";
import { indexTree } from "../../git/objects/tree-index.ts";
import { ignore } from "../../host/debug.ts";
import { explain, fault, SlipwayError } from "../../host/errors.ts";
import { inQuotes, shortSha } from "../../host/values/text.ts";
import { UNREACHABLE } from "../../rigs/canonical.ts";
import type { TemporalSettings } from "../../settings/temporal.ts";
import { targetAuditOf } from "../../store/queue/target-audits.ts";
import { expand } from "../graph/expand.ts";
import { takeTurns } from "../graph/turns.ts";
import { isGraph } from "../policy/needs.ts";
import type { Policy } from "../policy/types.ts";
import { notRun, type Series } from "../series.ts";
import type { Outcome } from "../trial-types.ts";
import type { Trial } from "../verdicts/reuse.ts";
import { publishCandidate, withdrawCandidate } from "./candidates.ts";
import { CALL_FAILED } from "./client.ts";
import { Dispatch, RUN_LOST } from "./dispatch.ts";
import { type Listener, LogReceiver } from "./log-receiver.ts";
import type { Answer, Order, SentOutcome } from "./messages.ts";
import type { RemoteRequest } from "./request.ts";
import { joinShares, leftOut, namesOf, sharesOf } from "./shares.ts";

type RemoteSeries = Omit<Series, "onStep" | "onStepEnd"> & Pick<Order, "policies"> & Listener;

/** Has one worker run a series, or a part of it. Never throws. */
type Send = (part: RemoteSeries) => Promise<Trial[]>;

const badAnswer = (message: string): SlipwayError =>
  fault("bad_answer", message, "Make sure that only Slipway's workers serve this task queue.");

function outcomeOf(sent: SentOutcome): Outcome {
  if (!("error" in sent)) return sent;
  const { exit, code, message, hint } = sent.error;
  return { kind: sent.kind, error: new SlipwayError(exit, code, message, hint) };
}

function trialsOf(answer: Answer, { tree, policies }: RemoteSeries, logs: LogReceiver): Trial[] {
  const last = answer.trials.at(-1)?.outcome;
  const isWhole = last && (last.kind !== "passed" || answer.trials.length === policies.length);
  if (!isWhole || (answer.tree !== tree && !("error" in last)))
    throw badAnswer(`A worker's answer is not about these checks on the tree ${shortSha(tree)}.`);
  logs.enter(answer);
  logs.endStep();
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

function cutShort({ signal }: RemoteSeries, thrown: unknown): Trial {
  if (signal.aborted) return notRun({ kind: "cancelled" });
  const error = explain(thrown);
  return notRun({ kind: [RUN_LOST, CALL_FAILED, UNREACHABLE].includes(error.code) ? "lost" : "refused", error });
}

function orderOf(
  { binding, target, policies, only, reuse, size, submissionId }: RemoteSeries,
  request: RemoteRequest,
): Order {
  const { host, rig } = binding;
  const revoked = (target === rig.branch && targetAuditOf(host, rig.id)?.revoked) || undefined;
  return { version, request, policies, only, reuse, size, submissionId, revoked };
}

/** A trial of one graph, in as many orders as it has independent checks and may have slots. */
async function shareOut(series: RemoteSeries, policy: Policy, most: number, send: Send): Promise<Trial> {
  const groups = expand(policy, await indexTree(series.binding.git, series.tree));
  const faulted = new AbortController();
  const [inTurn, signal] = [takeTurns(series.inSlot), AbortSignal.any([series.signal, faulted.signal])];
  async function run(only: Order["only"]): Promise<Trial> {
    const [answered] = (await send({ ...series, policies: [policy], only, signal })) as [Trial];
    const missing = leftOut(namesOf(groups, only), answered);
    const trial = missing
      ? cutShort(series, badAnswer(`A worker's answer leaves out ${inQuotes(missing)}.`))
      : answered;
    if ("error" in trial.outcome) faulted.abort();
    return trial;
  }
  const shares = sharesOf(groups, series.only, series.inSlot ? most : 1);
  const trials = await Promise.all(shares.map((only) => inTurn(() => run(only))));
  const joined = joinShares(namesOf(groups, series.only), trials);
  return series.signal.aborted ? { ...joined, outcome: { kind: "cancelled" } } : joined;
}

/** Each order has a folder for its logs, and the verdict names every worker. */
async function inShares(series: RemoteSeries, most: number, send: Send): Promise<Trial[]> {
  const workers = new Map<number, string>();
  let count = 0;
  const sendShare: Send = (part) => {
    const share = ++count;
    const onWorker = (confinement: string): void =>
      series.onWorker([...new Set(workers.set(share, confinement).values())].join("; "));
    return send({ ...part, logFolder: join(series.logFolder, `share-${share}`), onWorker });
  };
  const trials: Trial[] = [];
  for (const policy of series.policies) {
    if (isGraph(policy)) trials.push(await shareOut(series, policy, most, sendShare));
    else trials.push(...(await sendShare({ ...series, policies: [policy] })));
    if (trials.at(-1)?.outcome.kind !== "passed") break;
  }
  return trials;
}

/** What `runSeries` gives, from workers. Never throws. */
export async function runRemotely(series: RemoteSeries, settings: TemporalSettings): Promise<Trial[]> {
  const { binding } = series;
  let published: Promise<RemoteRequest> | undefined;
  let orders = 0;
  const send: Send = async (part) => {
    let dispatch: Dispatch | undefined;
    try {
      part.signal.throwIfAborted();
      dispatch = new Dispatch(binding.host, settings, new LogReceiver(part.logFolder, part));
      published ??= publishCandidate(series);
      const request = await published;
      const workflowId = `slipway-${basename(request.ref)}-${++orders}`;
      return trialsOf(await dispatch.run(workflowId, orderOf(part, request), part.signal), part, dispatch.logs);
    } catch (thrown) {
      return [cutShort(part, thrown)];
    } finally {
      await dispatch?.close();
    }
  };
  try {
    return await (series.policies.some(isGraph) ? inShares(series, settings.slots, send) : send(series));
  } catch (thrown) {
    return [cutShort(series, thrown)];
  } finally {
    const request = await published?.catch(ignore("the order has reported it"));
    if (request) await withdrawCandidate(binding, request);
  }
}
