// A change's three phases: its plan, its tasks and its landing. Each does only what the store says is left.
import { changedPaths } from "../git/history/history.ts";
import { fetchTip } from "../rigs/canonical.ts";
import { type Change, changeById, insertTask, tasksOf, updateChange } from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import { openBranch, pinWork, takeInRepair } from "./branch.ts";
import * as cards from "./cards.ts";
import { finishTask } from "./clean.ts";
import { Awaiting, ChangeFailure, type Conducting } from "./conducting.ts";
import { landingOf } from "./end.ts";
import { land } from "./landing.ts";
import { chooseModel } from "./models/model.ts";
import { feedbackSections } from "./planning/feedback.ts";
import { makePlan } from "./planning/planner.ts";
import { settingOf } from "./prompts/setting.ts";
import { runTasks } from "./tasks.ts";
import { meteredModel } from "./usage/meter.ts";

async function plan({ binding, granted, settings, change, signal }: Conducting): Promise<void> {
  const { host } = binding;
  const model = meteredModel(host, change.id, chooseModel(granted.host, settings));
  const setting = await settingOf(binding, change.goal, await fetchTip(binding, change.target));
  const { title, tasks } = await makePlan(granted, model, { ...setting, feedback: feedbackSections(change) }, signal);
  database(host).transaction(() => {
    for (const task of tasks) insertTask(host, { ...task, changeId: change.id, dependsOn: task.dependsOn });
    updateChange(host, change.id, { title, state: change.isReviewed ? "planning" : "running" });
  });
}

/** A repair for the target that has passed, but not landed there, goes onto the branch. */
async function keepRepair({ binding, change }: Conducting): Promise<void> {
  const repair = tasksOf(binding.host, change.id).findLast(({ isFinal }) => isFinal);
  if (!repair?.head || repair.state !== "landed") return;
  await takeInRepair(binding, change, repair.head);
  await finishTask(binding, repair);
}

/** The commit to land. Once one is approved, nothing that reaches the branch later lands with it. */
async function resultOf({ binding, change }: Conducting): Promise<string> {
  if (change.approval && change.head) return change.head;
  const head = await fetchTip(binding, change.branch);
  if ((await changedPaths(binding.git, change.base ?? head, head)).length === 0)
    throw new ChangeFailure(cards.nothingLeft());
  if (!change.isReviewed) return head;
  // The diff is taken against the target, which a push to the branch may have merged in.
  await fetchTip(binding, change.target);
  await pinWork(binding, change);
  throw new Awaiting("landing", { head, submissionId: null });
}

/** Resolves when the change is on its target. Throws `Awaiting` where it needs a person, and `AwaitingForge`. */
export async function runPhases(conducting: Conducting): Promise<void> {
  const { binding, change } = conducting;
  const { host } = binding;
  const now = (): Conducting => ({ ...conducting, change: changeById(host, change.id) as Change });
  if (tasksOf(host, change.id).length === 0) await plan(conducting);
  if (change.isReviewed && !change.isPlanApproved) throw new Awaiting("plan");
  await openBranch(binding, change);
  do {
    await keepRepair(now());
    await runTasks(now());
    if (landingOf(host, now().change)) return;
    await keepRepair(now());
    await land(now(), await resultOf(now()));
    conducting.signal.throwIfAborted();
  } while (!landingOf(host, now().change));
}
