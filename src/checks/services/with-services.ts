// Runs a check beside its services, and decides from the supervisor's reports whether one of them failed.
import { setTimeout as sleep } from "node:timers/promises";
import { formatDuration } from "../../host/values/duration.ts";
import type { Executor, RunStep, Service, Step, StepOptions, StepResult } from "../executors/executor.ts";
import { describeEnding } from "../output/step-ending.ts";
import { openServiceLog } from "./service-log.ts";
import { END_MARK, type Kind, readReports, supervisorScript } from "./supervisor.ts";

export interface ServiceFailure {
  readonly kind: "service-failed";
  readonly service: Service;
  /** To follow the service's name in a sentence. */
  readonly reason: string;
}

/** The reason with which a step is stopped when a service's time to get ready has run out. */
export const NOT_READY = "a service is not ready";

const ANSWER_LINES = 5;
const TAKEN =
  "was not started, because its `ready` passes without it. This check uses the host's network, where another server may have the port. Stop that server, or choose another port.";

const exitOf = (service: Service, status: number): string => describeEnding(service, { kind: "exited", status });

function endedReason(service: Service, status: number, isChecking: boolean): string {
  const advice = status === 0 ? " A service must stay in the foreground." : "";
  return `${exitOf(service, status)} ${isChecking ? "while the check ran" : "before the check began"}.${advice}`;
}

/** A service that is starting, with what its `ready` has said. */
interface Wait {
  readonly service: Service;
  readonly timer: NodeJS.Timeout;
  answering: string[];
  last?: { readonly status: number; readonly answer: readonly string[] };
}

function follow(services: readonly Service[], output: StepOptions["output"]) {
  const log = openServiceLog(output);
  const stopper = new AbortController();
  let phase: Wait | "checking" | "over" = "over";
  let failure: ServiceFailure | undefined;

  function enter(next: typeof phase): void {
    if (typeof phase === "object") clearTimeout(phase.timer);
    phase = next;
  }

  function fail(service: Service, reason: string): void {
    failure ??= { kind: "service-failed", service, reason };
  }

  function giveUp(when: string): void {
    if (typeof phase !== "object" || failure) return;
    const { service, last } = phase;
    for (const line of last?.answer ?? []) log.add(service, `ready: ${line}`);
    fail(service, `was not ready ${when}. Its \`ready\` ${last ? exitOf(service, last.status) : "had not ended"}.`);
  }

  function startWait(service: Service): void {
    const timer = setTimeout(() => {
      giveUp(`within its \`timeout\` of ${formatDuration(service.timeoutMs)}`);
      stopper.abort(NOT_READY);
    }, service.timeoutMs);
    enter({ service, timer, answering: [] });
  }

  function printed(service: Service, text: string): void {
    const isLast = text.endsWith(END_MARK);
    if (text !== END_MARK) log.add(service, isLast ? text.slice(0, -END_MARK.length) : text);
    if (isLast && failure?.service === service) stopper.abort();
  }

  function hear(kind: Kind, service: Service, text: string): void {
    if (kind === "printed") printed(service, text);
    else if (kind === "starting") startWait(service);
    else if (kind === "checking") enter("checking");
    else if (kind === "checked") enter("over");
    else if (phase === "over") return;
    else if (kind === "ended") fail(service, endedReason(service, Number(text), phase === "checking"));
    else if (kind === "taken") fail(service, TAKEN);
    else if (phase === "checking") return;
    else if (kind === "answered") phase.answering = [...phase.answering, text].slice(-ANSWER_LINES);
    else Object.assign(phase, { last: { status: Number(text), answer: phase.answering }, answering: [] });
  }

  const stdout = readReports((kind, index, text) => services[index] && hear(kind, services[index], text));

  function end(step: Step, result: StepResult | undefined): ServiceFailure | undefined {
    if (result?.kind === "timed-out") giveUp(`when the check ${describeEnding(step, result)}`);
    enter("over");
    log.close();
    return failure;
  }

  return { output: log.addChecks, stdout, signal: stopper.signal, end };
}

async function supervised(run: RunStep, step: Step, options: StepOptions, isShared: boolean) {
  const { end, ...heard } = follow(step.services ?? [], options.output);
  const signal = AbortSignal.any([heard.signal, ...(options.signal ? [options.signal] : [])]);
  const whole = { run: supervisorScript(step, isShared), timeoutMs: step.timeoutMs, network: step.network };
  const result = await run(whole, { ...options, ...heard, signal }).catch((error: unknown) => {
    end(step, undefined);
    throw error;
  });
  const failure = end(step, result);
  return failure && result.kind !== "lost" && !options.signal?.aborted ? failure : result;
}

/** The names of the services that this process runs on the host's loopback. Two of one name would want one port. */
const onHost = new Set<string>();

export async function runWithServices(
  executor: Executor,
  run: RunStep,
  step: Step,
  options: StepOptions,
): Promise<StepResult | ServiceFailure> {
  if (!executor.sharesLoopback && step.network !== true) return supervised(run, step, options, false);
  const names = (step.services ?? []).map(({ name }) => name);
  while (names.some((name) => onHost.has(name))) {
    if (options.signal?.aborted) return { kind: "cancelled" };
    await sleep(100);
  }
  for (const name of names) onHost.add(name);
  try {
    return await supervised(run, step, options, true);
  } finally {
    for (const name of names) onHost.delete(name);
  }
}
