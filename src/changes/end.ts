// How a change ends.

import { setTimeout as sleep } from "node:timers/promises";
import { isBeingPushed, withdraw } from "../gate/control.ts";
import { fitFailure } from "../gate/submissions/failure.ts";
import { runnerKeeper } from "../gate/submissions/wait.ts";
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { bindRegistered } from "../rigs/bind-registered.ts";
import type { Binding } from "../rigs/binding.ts";
import { summonForHooks } from "../runner-client/summon.ts";
import { type Change, changeById, type Task, tasksOf, updateChange, updateTask } from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import { recordEvent } from "../store/queue/hook-events.ts";
import { lastLandedItem, submissionByCommit } from "../store/queue/submissions.ts";
import { pinWork } from "./branch.ts";
import { cleanUp } from "./clean.ts";
import type { ChangeFailure } from "./conducting.ts";
import { leaveRequest, lookAtRequest, mayHaveRequest } from "./requests/end.ts";
import { itemOf, lastSubmission, openSubmissionsOf } from "./submissions.ts";
import { forgetVariables } from "./variables.ts";
import { changeView } from "./view.ts";

/** A push that is under way decides for itself whether its submission lands. */
async function withdrawAll(host: Host, change: Change): Promise<void> {
  const keepRunner = runnerKeeper(host, "The change ends when the runner is back.");
  for (; ; await sleep(100)) {
    const isClear = database(host).transaction(() => {
      for (const open of openSubmissionsOf(host, change)) if (!isBeingPushed(host, open)) withdraw(host, open);
      return openSubmissionsOf(host, change).length === 0;
    });
    if (isClear) return;
    keepRunner();
  }
}

function closeTask(host: Host, task: Task): void {
  if (task.state === "landed" || task.state === "failed") return;
  const last = lastSubmission(host, task)?.state;
  const isUnjudged = task.step === "verdict" && (last === "withdrawn" || last === "error");
  updateTask(host, task, {
    state: last === "landed" ? "landed" : "cancelled",
    step: isUnjudged ? "submit" : task.step,
  });
}

/** A request that was merged elsewhere has no submission here, and so no generation. */
export function landingOf(
  host: Host,
  change: Change,
): Pick<Change, "submissionId" | "commit" | "generation"> | undefined {
  const mergedAs = change.offer?.mergedAs;
  const landed =
    lastLandedItem(host, { ...change, item: itemOf(change) }) ??
    (mergedAs && submissionByCommit(host, change.rigId, mergedAs));
  if (landed) return { submissionId: landed.id, commit: landed.commit, generation: landed.generation };
  return mergedAs ? { submissionId: null, commit: mergedAs, generation: null } : undefined;
}

/** What is on the target has landed, whatever the caller thought. Else it has failed, or without a card is cancelled. */
export async function endChange(host: Host, given: Change, failure?: ChangeFailure): Promise<void> {
  const current = (): Change => changeById(host, given.id) ?? given;
  const onRequest = (step: (binding: Binding) => Promise<void>): Promise<void> =>
    bindRegistered(host, given.rigId)
      .then(step)
      .catch((error: unknown) => host.warn(`The request of change ${given.id} is behind: ${explain(error).message}`));
  await withdrawAll(host, given);
  if (!landingOf(host, current()) && mayHaveRequest(host, current()))
    await onRequest((binding) => lookAtRequest(binding, current()));
  const change = current();
  const landed = landingOf(host, change);
  const trouble = landed ? "has landed, but its branch stays" : "has ended, but its work is not pinned";
  await bindRegistered(host, change.rigId)
    .then((binding) => (landed ? cleanUp(binding, change) : pinWork(binding, change)))
    .catch((error: unknown) => host.warn(`Change ${change.id} ${trouble}: ${explain(error).message}`));
  const ending: Partial<Change> = landed
    ? { state: "landed", ...landed }
    : failure
      ? { state: "failed", failure: fitFailure(failure.card), noVerdict: failure.noVerdict }
      : { state: "cancelled" };
  const { offer } = change;
  if (offer) await onRequest((binding) => leaveRequest(binding, { ...change, ...ending }, offer));
  database(host).transaction(() => {
    for (const task of tasksOf(host, change.id)) closeTask(host, task);
    updateChange(host, change.id, { ...ending, stoppedFor: null, forgeWait: null, endedAt: Date.now() });
    recordEvent(host, { rigId: change.rigId, event: "change_ended" }, () => ({
      change: changeView(host, current()),
    }));
    forgetVariables(host, change.id);
  });
  summonForHooks(host);
}
