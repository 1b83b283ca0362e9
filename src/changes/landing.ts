// A change's last phase: its result goes to the target.
import { firstFree } from "../host/values/text.ts";
import { insertTask, tasksOf } from "../store/apps/changes.ts";
import type { Conducting } from "./conducting.ts";
import { isBlamed, submitWhole, verdictOn } from "./submissions.ts";
import { unjudged } from "./task.ts";
import { runTasks } from "./tasks.ts";

/** When the target has moved so that the whole conflicts or fails, one more task repairs it and lands it. */
export async function land(conducting: Conducting, head: string): Promise<void> {
  const { binding, change, signal } = conducting;
  const { host } = binding;
  const submission = await verdictOn(host, change.submissionId ?? (await submitWhole(conducting, { head })), signal);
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
