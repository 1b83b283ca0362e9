// How a change stops for a person, and what that person's answer does. Each is one transaction, so one answer counts.
import { withdraw } from "../gate/control.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { firstFree, oneLine, printable } from "../host/values/text.ts";
import { summonRunner } from "../runner-client/summon.ts";
import * as store from "../store/apps/changes.ts";
import { database } from "../store/database/database.ts";
import { recordApproval } from "../store/queue/controls.ts";
import { submissionById } from "../store/queue/submissions.ts";
import type { Awaiting } from "./conducting.ts";
import { checkWords } from "./create.ts";

const ROUND_LIMIT = 20;

const current = (host: Host, change: store.Change): store.Change => store.changeById(host, change.id) ?? change;

const heldOf = (host: Host, { submissionId }: store.Change) =>
  submissionId === null ? undefined : submissionById(host, submissionId);

export const leaveWaiting = (host: Host, change: store.Change, { stage, shown }: Awaiting): void =>
  store.updateChange(host, change.id, {
    ...{ ...shown, stoppedFor: stage, revision: change.revision + 1, approval: null },
    state: stage === "plan" ? "planning" : "landing",
  });

/** The change, unless it has ended or waits. */
export const takeUp = (host: Host, id: number): store.Change | undefined =>
  database(host).transaction(() => {
    const change = store.dueChanges(host).find((due) => due.id === id);
    if (!change?.stoppedFor) return change;
    // `slipway approve` may have answered for it.
    store.updateChange(host, id, { stoppedFor: null, approval: heldOf(host, change)?.approval ?? null });
    return current(host, change);
  });

function requireWaiting(host: Host, change: store.Change, seen: number | undefined, isFeedback: boolean): store.Stage {
  const { id, state, revision, endedAt } = change;
  // A result that waits on its request takes feedback too. Its approval there is the team's to give.
  const stage = isFeedback && store.awaitsForge(change) ? "landing" : store.awaitedOf(host, change);
  if (endedAt !== null) {
    const hint = state === "landed" ? "Give a new goal for what is left." : `\`slipway change --retry ${id}\` goes on.`;
    throw refusal("already_ended", `Change ${id} has already ended: ${state}.`, hint);
  }
  if (!stage && change.offer && store.awaitsForge(change)) {
    const message = `Change ${id} waits on the forge, for ${change.forgeWait}.`;
    throw refusal("change_not_waiting", message, `Its request is ${oneLine(change.offer.url)}`);
  }
  if (!stage) {
    const message = `Change ${id} is ${state}, and waits for no answer.`;
    throw refusal("change_not_waiting", message, `\`slipway change --wait ${id}\` follows it.`);
  }
  if (seen === undefined || seen === revision) return stage;
  const message = `Change ${id} now waits with revision ${revision}, not ${seen}.`;
  throw refusal("change_revised", message, `Look at that one: \`slipway change --show ${id}\`.`);
}

/** `seen` is the revision that the person looked at. Without it, the answer is for the one that waits. */
function answer(
  host: Host,
  change: store.Change,
  { seen, isFeedback = false }: { seen: number | undefined; isFeedback?: boolean },
  effect: (waiting: store.Change, stage: store.Stage) => Partial<store.Change>,
): store.Change {
  const answered = database(host).transaction(() => {
    const waiting = current(host, change);
    const fields = effect(waiting, requireWaiting(host, waiting, seen, isFeedback));
    store.updateChange(host, change.id, { ...fields, stoppedFor: null, forgeWait: null });
    return current(host, change);
  });
  summonRunner(host);
  return answered;
}

export const approveChange = (host: Host, change: store.Change, by: string, seen?: number): store.Change =>
  answer(host, change, { seen }, (waiting, stage) => {
    if (stage === "plan") return { state: "running", isPlanApproved: true };
    const [held, approval] = [heldOf(host, waiting), { by, at: new Date().toISOString() }];
    if (held) recordApproval(host, held, approval);
    return { approval };
  });

function sendPlanBack(host: Host, { id, title }: store.Change): Partial<store.Change> {
  const tasks = store
    .tasksOf(host, id)
    .map(({ key, title, kind, objective, dependsOn }) => ({ key, title, kind, objective, dependsOn }));
  store.deleteTasks(host, id);
  return { earlierPlan: { title: title ?? "", tasks } };
}

/** Gives the new task's key. */
function addFeedbackTask(host: Host, change: store.Change, text: string): string {
  const held = heldOf(host, change);
  // For one that has just landed, this refuses.
  if (held && (held.endedAt === null || held.state === "landed")) withdraw(host, held);
  const [all, tasks] = [store.tasksOf(host, change.id), store.neededTasksOf(host, change)];
  // A repair for the target has passed by now. The next conductor puts it on the branch.
  for (const task of tasks) if (task.state !== "landed") store.updateTask(host, task, { state: "landed" });
  return store.insertTask(host, {
    changeId: change.id,
    key: firstFree("feedback", (key) => all.some((other) => other.key.toLowerCase() === key)),
    title: "Act on the reviewer's feedback",
    kind: "implement",
    objective: printable(text),
    dependsOn: tasks.map(({ key }) => key),
  }).key;
}

export function amendChange(host: Host, change: store.Change, given: string, seen?: number): store.Change {
  const text = checkWords(given, "feedback");
  return answer(host, change, { seen, isFeedback: true }, (waiting, stage) => {
    const { id, revision, feedback } = waiting;
    if (feedback.length >= ROUND_LIMIT) {
      const message = `Change ${id} has had ${ROUND_LIMIT} rounds of feedback, which is the limit.`;
      throw refusal("bad_feedback", message, "Approve it or cancel it, and give a new goal for what is left.");
    }
    const task = stage === "plan" ? null : addFeedbackTask(host, waiting, text);
    return {
      ...(stage === "plan" ? sendPlanBack(host, waiting) : { state: "running", head: null, submissionId: null }),
      ...store.renewedLimits(waiting),
      approval: null,
      feedback: [...feedback, { stage, revision, text, task, at: new Date().toISOString() }],
    };
  });
}
