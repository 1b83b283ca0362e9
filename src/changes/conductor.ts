// The process that drives one change. It keeps nothing that the store and git lack, so any successor can go on.

import { fromError } from "../gate/submissions/failure.ts";
import { cuttingOffTransfers } from "../git/remote/transfer.ts";
import { ignore } from "../host/debug.ts";
import { EXIT, errorCode, explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { SECOND } from "../host/values/duration.ts";
import { bindRegistered } from "../rigs/bind-registered.ts";
import { loadSettings } from "../settings/settings.ts";
import { awaitsForge, type Change, changeById, conductorLock, updateChange } from "../store/apps/changes.ts";
import { hasDatabase } from "../store/database/database.ts";
import { acquireLock } from "../store/processes/locks.ts";
import { runnerRecord } from "../store/processes/runner.ts";
import { agentLabel, requireAgent } from "./agents/agent.ts";
import * as cards from "./cards.ts";
import { Awaiting, AwaitingForge, ChangeFailure } from "./conducting.ts";
import { endChange, landingOf } from "./end.ts";
import { runPhases } from "./phases.ts";
import { leaveWaiting, takeUp } from "./review.ts";
import { withVariables } from "./variables.ts";

const LOOK_MS = 100;
const RECORD_TIME_MS = 10 * SECOND;

/** `stopped` and both waits leave the change open. */
type Outcome = "landed" | "stopped" | "cancelled" | Awaiting | AwaitingForge | ChangeFailure;

function interruptionOf(host: Host, id: number): Outcome | undefined {
  const change = hasDatabase(host) ? changeById(host, id) : undefined;
  if (!change || runnerRecord(host).stoppedAt !== null) return "stopped";
  return change.isCancelling ? "cancelled" : undefined;
}

/** Aborts its signal, with the outcome as the reason, when the work must end. */
function watch(host: Host, change: Change, limitMs: number): { signal: AbortSignal; close(): void } {
  const controller = new AbortController();
  const startedAt = performance.now();
  const spentMs = (): number => change.spentMs + Math.round(performance.now() - startedAt);
  const record = (): void => updateChange(host, change.id, { spentMs: spentMs() });
  const look = (): void => {
    const late =
      spentMs() >= limitMs ? new ChangeFailure(cards.notBlamed(change, cards.outOfTime(limitMs))) : undefined;
    const outcome = interruptionOf(host, change.id) ?? late;
    if (outcome) controller.abort(outcome);
  };
  const timers = [setInterval(look, LOOK_MS), setInterval(record, RECORD_TIME_MS)];
  return {
    signal: controller.signal,
    close() {
      for (const timer of timers) clearInterval(timer);
      record();
    },
  };
}

async function work(host: Host, change: Change): Promise<Outcome> {
  const settings = await loadSettings(host);
  const binding = await bindRegistered(host, change.rigId);
  const granted = await bindRegistered(withVariables(host, change.id), change.rigId);
  const agent = agentLabel(requireAgent(granted.host, settings, binding.rig));
  const { signal, close } = watch(host, change, settings.changes.timeout);
  try {
    const phases = runPhases({ binding, granted, settings, change, agent, signal });
    signal.addEventListener(
      "abort",
      () =>
        signal.reason === "stopped" &&
        void cuttingOffTransfers(phases.catch(ignore("the conductor reports how the phases ended"))),
    );
    await phases;
    return "landed";
  } catch (error) {
    if (signal.aborted) return signal.reason;
    throw error;
  } finally {
    close();
  }
}

function failureFrom(change: Change, error: unknown): ChangeFailure {
  if (error instanceof ChangeFailure) return error;
  const cause = explain(error);
  // A model is neither the host nor the canonical: like an agent, it fails the change.
  const noVerdict = cause.exit === EXIT.noVerdict && cause.code !== "model_failed";
  return new ChangeFailure(cards.notBlamed(change, fromError(cause)), noVerdict);
}

async function outcomeOf(host: Host, change: Change): Promise<Outcome> {
  try {
    return interruptionOf(host, change.id) ?? (landingOf(host, change) ? "landed" : await work(host, change));
  } catch (error) {
    if (errorCode(error) === "runner_stopped") return "stopped";
    const isWait = error instanceof Awaiting || error instanceof AwaitingForge;
    return interruptionOf(host, change.id) ?? (isWait ? error : failureFrom(change, error));
  }
}

/** Returns at once when the change has a conductor, waits for a person, or has ended. */
export async function conductChange(host: Host, id: number): Promise<void> {
  const lock = await acquireLock(host, conductorLock(id), SECOND);
  try {
    const change = lock && takeUp(host, id);
    if (!change || awaitsForge(change)) return;
    const outcome = await outcomeOf(host, change);
    if (outcome === "stopped") return;
    if (outcome instanceof Awaiting) return leaveWaiting(host, change, outcome);
    if (outcome instanceof AwaitingForge) return updateChange(host, id, { forgeWait: outcome.message });
    await endChange(host, changeById(host, id) ?? change, typeof outcome === "string" ? undefined : outcome);
  } finally {
    lock?.release();
  }
}
