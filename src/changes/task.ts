// One task, from its workspace to its landing. Each step is recorded, so any conductor can take the next.

import { withdraw } from "../gate/control.ts";
import { fitFailure } from "../gate/submissions/failure.ts";
import { dropIndexLock } from "../git/checkout/worktrees.ts";
import { EXIT, explain, refusal } from "../host/errors.ts";
import { inQuotes } from "../host/values/text.ts";
import { type Change, type Task, updateTask } from "../store/apps/changes.ts";
import type { Failure, Submission } from "../store/queue/submissions.ts";
import { type Workspace, workspaceByItem } from "../store/repositories/workspaces.ts";
import { updateFromTarget } from "../workspaces/edit/update.ts";
import { worktreeOf } from "../workspaces/find.ts";
import { commandFor } from "../workspaces/names.ts";
import { startWorkspace } from "../workspaces/start/start.ts";
import { attempt } from "./attempt.ts";
import * as cards from "./cards.ts";
import { finishTask } from "./clean.ts";
import { ChangeFailure, type Conducting } from "./conducting.ts";
import { harvest } from "./harvest.ts";
import { turnsToRequest } from "./requests/route.ts";
import { isBlamed, itemOf, submitWhole, submitWork, verdictOn } from "./submissions.ts";

type Step = (conducting: Conducting, task: Task, workspace: Workspace) => Promise<Partial<Task>>;

/** The gate holds the task's submission, for a cause that another task's landing may remove. */
export class Held extends ChangeFailure {}

/** The card goes back to the agent, while repairs are left. */
function blame({ settings }: Conducting, task: Task, card: Failure, step: Task["step"]): Partial<Task> {
  const fields = { step, failure: fitFailure(card) };
  return task.repairs < settings.changes.repairs
    ? { ...fields, repairs: task.repairs + 1 }
    : { ...fields, state: "failed" };
}

const cardOf = (submission: Submission): Failure => submission.failure ?? cards.withdrawn(submission.id);

/** For a submission that neither landed nor was blamed. */
export function unjudged(change: Change, submission: Submission): ChangeFailure {
  const card = cards.notBlamed(change, cardOf(submission));
  return submission.state === "held" ? new Held(card, true) : new ChangeFailure(card, submission.state === "error");
}

const STEPS: Readonly<Record<Task["step"], Step>> = {
  async agent(conducting, task, workspace) {
    const { attempts } = await attempt(conducting, task, workspace);
    return { step: "commit", attempts };
  },

  async commit(conducting, task, workspace) {
    const result = await harvest(conducting, task, workspace);
    return typeof result === "string" ? { step: "submit", head: result } : blame(conducting, task, result, "agent");
  },

  async submit(conducting, task, workspace) {
    const { binding, agent, change } = conducting;
    const work = { head: task.head as string, workspace };
    // A repair for a request is only checked here. It lands with that request.
    const [item, kind] = task.isFinal ? [itemOf(change), "check" as const] : [workspace.item, "land" as const];
    const id =
      task.isFinal && !change.offer
        ? await submitWhole(conducting, work)
        : (await submitWork(binding, agent, { ...work, item }, workspace.target, { kind })).id;
    return { step: "verdict", submissions: [...new Set([...task.submissions, id])] };
  },

  async verdict(conducting, task) {
    const { binding, change, signal } = conducting;
    const submission = await verdictOn(binding.host, task.submissions.at(-1) as number, signal);
    if (submission.state === "landed" || submission.state === "passed") return { state: "landed" };
    if (task.isFinal && (await turnsToRequest(binding, change, submission))) return { state: "landed" };
    // The goal may be to mend that very check, so after a retry the agent gets to see it.
    const isLeftToAgent = cardOf(submission).code === "target_red" && change.callsAtRetry > 0 && !task.isFinal;
    if (isLeftToAgent) withdraw(binding.host, submission);
    if (isBlamed(submission) || isLeftToAgent)
      return blame(conducting, task, cards.fromGate(cardOf(submission)), "update");
    updateTask(binding.host, task, { step: "submit" });
    throw unjudged(change, submission);
  },

  /** The agent must see what its work was judged with. */
  async update({ binding, signal }, task, workspace) {
    const card = task.failure as Failure;
    const update = await updateFromTarget(binding, workspace, { signal }).catch((error: unknown) => {
      if (card.code === "conflict" || explain(error).exit !== EXIT.refused) throw error;
    });
    const paths = update?.paths ?? [];
    return {
      step: "agent",
      failure: fitFailure(paths.length > 0 ? cards.withConflicts(card, paths) : { ...card, paths }),
    };
  },
};

function stateAt({ step, failure }: Pick<Task, "step" | "failure">): Task["state"] {
  if (step !== "agent" && step !== "update") return "checking";
  return failure === null ? "working" : "repairing";
}

async function workspaceFor({ binding, change, agent }: Conducting, task: Task): Promise<Workspace> {
  const item = `change-${change.id}-${task.key}`;
  const into = task.isFinal ? change.target : change.branch;
  const taken = workspaceByItem(binding.host, binding.rig.id, item);
  if (taken && taken.target !== into) {
    const message = `The workspace ${inQuotes(item)} is not this change's.`;
    throw refusal("item_taken", message, `Land or finish it: ${commandFor("finish", item)}.`);
  }
  const from = taken ? undefined : (task.head ?? undefined);
  const { workspace } = await startWorkspace(binding, { item, agent, into, from });
  // Only a killed conductor's git can have left one.
  if (taken) dropIndexLock(worktreeOf(binding, workspace));
  return workspace;
}

/** Resolves when the task has landed. */
export async function runTask(conducting: Conducting, waiting: Task): Promise<void> {
  const { binding, change, signal } = conducting;
  const workspace = await workspaceFor(conducting, waiting);
  let task = updateTask(binding.host, waiting, { item: workspace.item, state: stateAt(waiting) });
  while (task.state !== "landed" && task.state !== "failed") {
    signal.throwIfAborted();
    const next = await STEPS[task.step](conducting, task, workspace);
    task = updateTask(binding.host, task, { state: stateAt({ ...task, ...next }), ...next });
  }
  if (task.state === "failed") throw new ChangeFailure(cards.taskFailed(change, task));
  await finishTask(binding, task);
}
