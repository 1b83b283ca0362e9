import { fault, refusal, type SlipwayError } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { MINUTE } from "../host/values/duration.ts";
import { requireUnarchived } from "../rigs/archived.ts";
import type { Binding } from "../rigs/binding.ts";
import { summonRunner } from "../runner-client/summon.ts";
import {
  type Change,
  changeById,
  neededTasksOf,
  renewedLimits,
  updateChange,
  updateTask,
} from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import { keepVariables } from "./variables.ts";
import { waitForChange } from "./wait.ts";

const current = (host: Host, change: Change): Change => changeById(host, change.id) ?? change;

function alreadyEnded({ id, state }: Change): SlipwayError {
  const hint = state === "landed" ? "To undo it, land a revert or roll back." : "Nothing is left to cancel.";
  return refusal("already_ended", `Change ${id} has already ended: ${state}.`, hint);
}

/** Resolves once its agents have ended and its submissions are withdrawn. Its work stays, for a retry. */
export async function cancelChange(host: Host, change: Change): Promise<Change> {
  if (current(host, change).endedAt === null) updateChange(host, change.id, { isCancelling: true });
  await waitForChange(host, change.id, { signal: AbortSignal.timeout(MINUTE) });
  const ended = current(host, change);
  if (ended.state === "cancelled") return ended;
  if (ended.endedAt !== null) throw alreadyEnded(ended);
  const message = `Change ${change.id} is still waiting for the canonical after a minute.`;
  throw fault("change_busy", message, "It ends when the canonical answers. `slipway status` shows the queue.");
}

function requireRetriable({ id, state, endedAt, stoppedFor }: Change): void {
  if (stoppedFor)
    throw refusal(
      "change_open",
      `Change ${id} waits for approval.`,
      `\`slipway change --show ${id}\` says how to go on.`,
    );
  if (state === "landed")
    throw refusal("already_ended", `Change ${id} has landed.`, "Give a new goal for whatever is left to do.");
  if (endedAt === null)
    throw refusal("change_open", `Change ${id} is still ${state}.`, "Only a failed or cancelled one can be retried.");
}

/** Goes on where a change ended, with its limits renewed. Tasks that have landed are not done again. */
export async function retryChange(binding: Binding, change: Change): Promise<Change> {
  const { host, rig } = binding;
  requireRetriable(current(host, change));
  const { admitChange } = await import("./admit.ts");
  const variables = await admitChange(binding, change.byRequest);
  database(host).transaction(() => {
    const ended = current(host, change);
    requireRetriable(ended);
    requireUnarchived(host, rig.id);
    const tasks = neededTasksOf(host, ended);
    for (const task of tasks) if (task.state !== "landed") updateTask(host, task, { state: "waiting", repairs: 0 });
    updateChange(host, change.id, {
      state: tasks.length === 0 || (ended.isReviewed && !ended.isPlanApproved) ? "planning" : "running",
      ...renewedLimits(ended),
      // The failure that ended a task now goes back to its agent too.
      earlierRepairs: tasks
        .filter(({ state }) => state !== "landed")
        .reduce((sum, { repairs, state }) => sum + repairs + Number(state === "failed"), ended.earlierRepairs),
      offer: ended.offer && { ...ended.offer, isRetried: true },
      ...{ failure: null, noVerdict: false, endedAt: null, submissionId: null, isCancelling: false },
    });
    keepVariables(host, change.id, variables);
  });
  summonRunner(host);
  return current(host, change);
}
