// A change's three phases: its plan, its tasks and its landing. Each does only what the store says is left.
import { changedPaths } from "../git/history/history.ts";
import { firstFree } from "../host/values/text.ts";
import { fetchTip } from "../rigs/canonical.ts";
import { type Change, changeById, insertTask, type Task, tasksOf, updateChange } from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import { openBranch } from "./branch.ts";
import * as cards from "./cards.ts";
import { ChangeFailure, type Conducting } from "./conducting.ts";
import { chooseModel } from "./models/model.ts";
import { makePlan } from "./planning/planner.ts";
import { settingOf } from "./prompts/setting.ts";
import { type Scheduled, schedule } from "./schedule.ts";
import { isBlamed, itemOf, submitWork, verdictOn } from "./submissions.ts";
import { Held, runTask, unjudged } from "./task.ts";

async function plan({ binding, granted, settings, change, signal }: Conducting): Promise<void> {
  const { host } = binding;
  const setting = await settingOf(binding, change.goal, await fetchTip(binding, change.target));
  const { title, tasks } = await makePlan(granted, chooseModel(granted.host, settings), setting, signal);
  database(host).transaction(() => {
    for (const task of tasks) insertTask(host, { ...task, changeId: change.id, dependsOn: task.dependsOn });
    updateChange(host, change.id, { title, state: "running" });
  });
}

/** Carries out what the scheduler decides. Throws the first failure, once no task is under way. */
async function runTasks(conducting: Conducting): Promise<void> {
  const { binding, change, settings } = conducting;
  const busy = new Map<string, Promise<void>>();
  const errors = new Map<string, unknown>();
  const read = (): Task[] => tasksOf(binding.host, change.id);
  for (const task of read())
    if (task.state === "failed") errors.set(task.key, new ChangeFailure(cards.taskFailed(change, task)));
  const statusOf = ({ key, state }: Task): Scheduled["status"] => {
    if (busy.has(key)) return "busy";
    if (errors.has(key)) return errors.get(key) instanceof Held ? "held" : "failed";
    return state === "landed" ? "landed" : "idle";
  };
  const releaseHolds = (): void => {
    for (const [key, error] of errors) if (error instanceof Held) errors.delete(key);
  };
  for (; ; await Promise.race(busy.values())) {
    const tasks = read();
    const decision = schedule(
      tasks.map((task) => ({ key: task.key, dependsOn: task.dependsOn, status: statusOf(task) })),
      settings.changes.parallel,
    );
    if (decision.kind === "done") return;
    if (decision.kind === "stuck")
      throw [...errors.values()].find((error) => !(error instanceof Held)) ?? [...errors.values()][0];
    for (const task of tasks.filter(({ key }) => decision.start.includes(key))) {
      const running = runTask(conducting, task).then(
        releaseHolds,
        (error: unknown) => void errors.set(task.key, error),
      );
      busy.set(
        task.key,
        running.finally(() => busy.delete(task.key)),
      );
    }
  }
}

async function submitWhole({ binding, change, agent }: Conducting): Promise<number> {
  const head = await fetchTip(binding, change.branch);
  if ((await changedPaths(binding.git, change.base ?? head, head)).length === 0)
    throw new ChangeFailure(cards.nothingLeft());
  const { id } = await submitWork(binding, agent, { item: itemOf(change), head }, change.target);
  updateChange(binding.host, change.id, { state: "landing", submissionId: id });
  return id;
}

/** When the target has moved so that the whole conflicts or fails, one more task repairs it and lands it. */
async function land(conducting: Conducting): Promise<void> {
  const { binding, change, signal } = conducting;
  const { host } = binding;
  const submission = await verdictOn(host, change.submissionId ?? (await submitWhole(conducting)), signal);
  if (submission.state === "landed") return;
  if (!isBlamed(submission)) throw unjudged(change, submission);
  const keys = tasksOf(host, change.id).map(({ key }) => key);
  insertTask(host, {
    changeId: change.id,
    key: firstFree("landing", (key) => keys.some((other) => other.toLowerCase() === key)),
    title: `Fit the change to ${change.target}`,
    kind: "implement",
    objective: `Every other task has landed, but the whole does not land on ${change.target} as that is now. Make it fit, and keep both the goal and what ${change.target} has gained.`,
    dependsOn: keys,
    ...{ isFinal: true, step: "verdict", head: submission.head, submissions: [submission.id] },
  });
  await runTasks(conducting);
}

/** Resolves when the change is on its target. */
export async function runPhases(conducting: Conducting): Promise<void> {
  const { binding, change } = conducting;
  const { host } = binding;
  const now = (): Conducting => ({ ...conducting, change: changeById(host, change.id) as Change });
  if (change.state === "planning") await plan(conducting);
  await openBranch(binding, change);
  await runTasks(now());
  if (!tasksOf(host, change.id).some(({ isFinal }) => isFinal)) await land(now());
}
