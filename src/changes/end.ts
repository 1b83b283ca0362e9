// How a change ends.

import { setTimeout as sleep } from "node:timers/promises";
import { isBeingPushed, withdraw } from "../gate/control.ts";
import { fitFailure } from "../gate/submissions/failure.ts";
import { runnerKeeper } from "../gate/submissions/wait.ts";
import { explain } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { bindRegistered } from "../rigs/bind-registered.ts";
import { summonForHooks } from "../runner-client/summon.ts";
import { type Change, changeById, type Task, tasksOf, updateChange, updateTask } from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import { recordEvent } from "../store/queue/hook-events.ts";
import { lastLandedItem } from "../store/queue/submissions.ts";
import { pinWork } from "./branch.ts";
import { cleanUp } from "./clean.ts";
import type { ChangeFailure } from "./conducting.ts";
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

export const landingOf = (host: Host, change: Change) => lastLandedItem(host, { ...change, item: itemOf(change) });

/** What is on the target has landed, whatever the caller thought. Else it has failed, or without a card is cancelled. */
export async function endChange(host: Host, change: Change, failure?: ChangeFailure): Promise<void> {
  await withdrawAll(host, change);
  const landed = landingOf(host, change);
  const trouble = landed ? "has landed, but its branch stays" : "has ended, but its work is not pinned";
  await bindRegistered(host, change.rigId)
    .then((binding) => (landed ? cleanUp(binding, change) : pinWork(binding, change)))
    .catch((error: unknown) => host.warn(`Change ${change.id} ${trouble}: ${explain(error).message}`));
  const ending: Partial<Change> = landed
    ? { state: "landed", submissionId: landed.id, commit: landed.commit, generation: landed.generation }
    : failure
      ? { state: "failed", failure: fitFailure(failure.card), noVerdict: failure.noVerdict }
      : { state: "cancelled" };
  database(host).transaction(() => {
    for (const task of tasksOf(host, change.id)) closeTask(host, task);
    updateChange(host, change.id, { ...ending, stoppedFor: null, endedAt: Date.now() });
    recordEvent(host, { rigId: change.rigId, event: "change_ended" }, () => ({
      change: changeView(host, changeById(host, change.id) ?? change),
    }));
    forgetVariables(host, change.id);
  });
  summonForHooks(host);
}
