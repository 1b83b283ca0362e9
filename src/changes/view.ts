// Changes as every front door shows them.

import { briefViewOf, type SubmissionView, shownCard } from "../gate/submissions/view.ts";
import { refusal } from "../host/errors.ts";
import type { Host } from "../host/host.ts";
import { clip } from "../host/values/text.ts";
import { type PreviewView, previewFields } from "../projects/previews/preview.ts";
import { type ChangeRelease, releaseOfChange } from "../projects/releases/view.ts";
import { callsOfChange, callsOfTask } from "../store/apps/calls.ts";
import {
  awaitedOf,
  type Change,
  changeById,
  type Feedback,
  type Offer,
  type Stage,
  type Task,
  tasksOf,
} from "../store/apps/changes.ts";
import type { Approval, Failure } from "../store/queue/submissions.ts";
import { submissionById } from "../store/queue/submissions.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { type RolledBack, rolledBack } from "./rolled-back.ts";
import { totalOf, type Usage } from "./usage/total.ts";

export interface TaskView extends Pick<Task, "key" | "title" | "kind" | "objective" | "state" | "item" | "attempts"> {
  readonly dependsOn: readonly string[];
  /** What its agent reported, over all attempts. */
  readonly usage: Usage | null;
  /** The gate's verdicts on its work, oldest first. */
  readonly submissions: readonly SubmissionView[];
  readonly failure: Failure | null;
}

export interface ChangeRequestView extends Pick<Offer, "number" | "url" | "state"> {
  /** Completes "It waits for …". */
  readonly waitingFor: string | null;
}

export interface ChangeView
  extends Pick<
    Change,
    "id" | "goal" | "title" | "state" | "target" | "branch" | "commit" | "generation" | "agentCalls"
  > {
  readonly tasks: readonly TaskView[];
  /** What the planner and every agent reported. */
  readonly usage: Usage | null;
  /** The submission of the whole change to the target. */
  readonly submission: SubmissionView | null;
  readonly request: ChangeRequestView | null;
  readonly failure: Failure | null;
  /** It failed because the host or the canonical did, or because the target is red. */
  readonly noVerdict: boolean;
  /** It stops for a person at its plan and at its result. */
  readonly review: boolean;
  /** What it waits for a person to approve or amend. The policy's `approval` paths stop any change at `landing`. */
  readonly awaiting: Stage | null;
  /** Counts its stops. An answer that names it is refused once the change shows something else. */
  readonly revision: number;
  /** The commit that is shown for landing, or was approved. */
  readonly head: string | null;
  /** Of `head`. */
  readonly approval: Approval | null;
  /** Oldest first. */
  readonly feedback: readonly Feedback[];
  /** Where a project's waiting result can be tried. Null while no server runs. */
  readonly previewUrl: string | null;
  readonly preview: PreviewView | null;
  /** Set while a change that landed is off its target again. */
  readonly rolledBack: RolledBack | null;
  /** Without the waits for a person and for a retry. It grows every 10 seconds. */
  readonly workedMs: number;
  /** How often a failure went back to an agent. */
  readonly repairs: number;
  readonly createdAt: string;
  readonly endedAt: string | null;
  /** In a project: what is live, once the change has landed or the project is archived. */
  readonly release: ChangeRelease | null;
}

const submissionViews = (host: Host, ids: readonly (number | null)[]): SubmissionView[] =>
  ids
    .flatMap((id) => (id === null ? [] : (submissionById(host, id) ?? [])))
    .map((submission) => briefViewOf(host, submission));

function taskView(host: Host, { rigId }: Change, task: Task): TaskView {
  const { key, title, kind, objective, state, item, attempts } = task;
  return {
    ...{ key, title, kind, objective, state, item, attempts },
    dependsOn: task.dependsOn,
    usage: totalOf(callsOfTask(host, task.id)),
    submissions: submissionViews(host, task.submissions),
    failure: shownCard(host, rigId, task.failure),
  };
}

const requestView = ({ offer, forgeWait }: Change): ChangeRequestView | null =>
  offer && { number: offer.number, url: offer.url, state: offer.state, waitingFor: forgeWait };

export function changeView(host: Host, change: Change): ChangeView {
  const { id, goal, title, state, target, branch, commit, generation, agentCalls, createdAt, endedAt } = change;
  const { revision, head, approval, feedback } = change;
  const tasks = tasksOf(host, id);
  return {
    ...{ id, goal, title, state, target, branch, commit, generation, agentCalls },
    tasks: tasks.map((task) => taskView(host, change, task)),
    usage: totalOf(callsOfChange(host, id)),
    submission: submissionViews(host, [change.submissionId])[0] ?? null,
    request: requestView(change),
    failure: shownCard(host, change.rigId, change.failure),
    noVerdict: change.noVerdict,
    review: change.isReviewed,
    awaiting: awaitedOf(host, change),
    ...{ revision, head, approval, feedback },
    ...previewFields(host, change),
    rolledBack: rolledBack(host, change.submissionId),
    workedMs: change.earlierMs + change.spentMs,
    repairs: tasks.reduce((sum, { repairs }) => sum + repairs, change.earlierRepairs),
    createdAt: new Date(createdAt).toISOString(),
    endedAt: endedAt === null ? null : new Date(endedAt).toISOString(),
    release: releaseOfChange(host, change),
  };
}

/** Another rig's change is as unknown as one that does not exist. */
export function findChange(host: Host, rig: Pick<Rig, "id" | "name">, id: string | number): Change {
  const digits = /^#?(\d{1,15})$/.exec(String(id).trim())?.[1];
  const found = digits === undefined ? undefined : changeById(host, Number(digits));
  if (found?.rigId === rig.id) return found;
  const message = `The rig ${rig.name} has no change "${clip(String(id), 60)}".`;
  throw refusal("unknown_change", message, "`slipway change --list` shows their numbers.");
}
