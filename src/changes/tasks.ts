// A change's second phase: all its tasks, in the scheduler's order.
import { neededTasksOf, type Task } from "../store/apps/changes.ts";
import * as cards from "./cards.ts";
import { ChangeFailure, type Conducting } from "./conducting.ts";
import { type Scheduled, schedule } from "./schedule.ts";
import { Held, runTask } from "./task.ts";

/** Carries out what the scheduler decides. Throws the first failure, once no task is under way. */
export async function runTasks(conducting: Conducting): Promise<void> {
  const { binding, change, settings } = conducting;
  const busy = new Map<string, Promise<void>>();
  const errors = new Map<string, unknown>();
  const read = (): Task[] => neededTasksOf(binding.host, change);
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
