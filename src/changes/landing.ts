// A change's last phase: its result goes to the target, by a push or by a request.
import { firstFree } from "../host/values/text.ts";
import { insertTask, neededTasksOf, type Task, tasksOf, updateChange } from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import { submissionById } from "../store/queue/submissions.ts";
import { conflictsWithTarget } from "./cards.ts";
import { AwaitingForge, type Conducting } from "./conducting.ts";
import { landByRequest, returnsToRequest } from "./requests/land.ts";
import { landsByRequest, turnsToRequest } from "./requests/route.ts";
import { waitAtGate } from "./requests/standing.ts";
import { isBlamed, submitWhole, verdictOn } from "./submissions.ts";
import { unjudged } from "./task.ts";

/** When the target has moved so that the whole conflicts or fails, one more task repairs it. */
function addRepair({ binding: { host }, change }: Conducting, start: Partial<Task>): void {
  database(host).transaction(() => {
    const keys = tasksOf(host, change.id).map(({ key }) => key);
    insertTask(host, {
      changeId: change.id,
      key: firstFree("landing", (key) => keys.some((other) => other.toLowerCase() === key)),
      title: `Fit the change to ${change.target}`,
      kind: "implement",
      objective: `Every other task has landed, but the whole does not land on ${change.target} as that is now. Make it fit, and keep both the goal and what ${change.target} has gained.`,
      dependsOn: neededTasksOf(host, change).map(({ key }) => key),
      ...{ isFinal: true, ...start },
    });
    // With a request, the repair does not land by itself: it becomes the change's new result.
    if (change.offer)
      updateChange(host, change.id, { state: "running", submissionId: null, head: null, approval: null });
  });
}

/** Takes the next step. Afterwards the change is on its target, or the store says what is left. */
export async function land(conducting: Conducting, head: string): Promise<void> {
  const { binding, change, signal } = conducting;
  const { host } = binding;
  const { submissionId } = change;
  if (submissionId === null && (await landsByRequest(binding, change))) {
    const failure = await landByRequest(conducting, head);
    return failure && addRepair(conducting, { step: "update", head, failure });
  }
  const queued = change.offer && submissionId !== null && submissionById(host, submissionId);
  const awaited = queued && waitAtGate(queued);
  if (awaited) throw new AwaitingForge(awaited);
  const submission = await verdictOn(host, submissionId ?? (await submitWhole(conducting, { head })), signal);
  if (submission.state === "landed") return;
  if (returnsToRequest(conducting, submission) || (await turnsToRequest(binding, change, submission))) return;
  // The merge call would not rebuild these files, so the request itself must have them.
  const { regenerated = [] } = submission.lineage;
  if (submission.failure?.code === "needs_restack" && regenerated.length > 0)
    return addRepair(conducting, { step: "update", head, failure: conflictsWithTarget(change, regenerated) });
  if (!isBlamed(submission)) throw unjudged(change, submission);
  addRepair(conducting, { step: "verdict", head: submission.head, submissions: [submission.id] });
}
