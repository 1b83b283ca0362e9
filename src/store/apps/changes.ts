import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import { isLocked } from "../processes/locks.ts";
import { type Approval, awaitsApproval, type Failure, submissionById } from "../queue/submissions.ts";
import type { PreviewBuild } from "./previews.ts";

export const CHANGE_STATES = ["planning", "running", "landing", "landed", "failed", "cancelled"] as const;
export const TASK_STATES = ["waiting", "working", "checking", "repairing", "landed", "failed", "cancelled"] as const;
export const TASK_KINDS = ["implement", "test", "document"] as const;

/** A change's request on the forge. */
export interface Offer {
  readonly number: number;
  readonly url: string;
  /** When it was last read. */
  readonly state: "open" | "merged" | "closed";
  /** The work that was last pushed to it. */
  readonly head: string;
  /** The commit of the target that has this work, where someone else merged it. */
  readonly mergedAs?: string;
  /** The change was retried since, so it is offered again, in a new request if this one has ended. */
  readonly isRetried?: boolean;
  /** The forge was away when a newer result was to be pushed. */
  readonly isBehind?: boolean;
  /** A cancellation made it a draft. */
  readonly isDrafted?: boolean;
  /** The target has refused a push that its rules seemed to allow. */
  readonly isPushRefused?: boolean;
}
/** What a change can wait for a person to approve. */
export const STAGES = ["plan", "landing"] as const;
export type Stage = (typeof STAGES)[number];

/** One round of it. */
export interface Feedback {
  /** What it is about: the plan, or the result. */
  readonly stage: Stage;
  readonly revision: number;
  readonly text: string;
  /** The key of the task that carries it. The planner gets feedback on a plan. */
  readonly task: string | null;
  readonly at: string;
}

export interface Change {
  readonly id: number;
  readonly rigId: number;
  readonly goal: string;
  readonly clientRequestId: string | null;
  readonly target: string;
  /** The change's own branch of the canonical, on which its tasks land. */
  readonly branch: string;
  readonly state: (typeof CHANGE_STATES)[number];
  /** The plan's. */
  readonly title: string | null;
  /** The target's tip that the plan was made for. */
  readonly base: string | null;
  /** The submission of the whole change to the target. */
  readonly submissionId: number | null;
  /** It is to end as a request, even where the target's rules do not ask for one. */
  readonly byRequest: boolean;
  readonly offer: Offer | null;
  /** What its request waits for, in words. Meanwhile it has no conductor. */
  readonly forgeWait: string | null;
  readonly commit: string | null;
  readonly generation: number | null;
  readonly failure: Failure | null;
  /** Whether that failure was the host's, the canonical's or the target's. */
  readonly noVerdict: boolean;
  readonly agentCalls: number;
  /** A retry or feedback renews the limits: they apply to the calls beyond these, and `spentMs` starts again. */
  readonly callsAtRetry: number;
  /** How long conductors have worked on it. The time while Slipway was stopped is not in it. */
  readonly spentMs: number;
  /** The time and the repairs that no longer count against a limit. */
  readonly earlierMs: number;
  readonly earlierRepairs: number;
  /** It stops for a person at its plan and at its result. */
  readonly isReviewed: boolean;
  readonly isPlanApproved: boolean;
  /** Where its last conductor left it. `awaitedOf` says whether it still waits there. */
  readonly stoppedFor: Stage | null;
  /** How often it has stopped, so each thing that was shown has a number. */
  readonly revision: number;
  /** The result that was shown, until feedback outdates it. */
  readonly head: string | null;
  /** Of `head`. */
  readonly approval: Approval | null;
  readonly feedback: readonly Feedback[];
  /** The plan that was sent back last. */
  readonly earlierPlan: {
    readonly title: string;
    readonly tasks: readonly Pick<Task, "key" | "title" | "kind" | "objective" | "dependsOn">[];
  } | null;
  readonly previewBuild: PreviewBuild | null;
  readonly isCancelling: boolean;
  readonly createdAt: number;
  readonly endedAt: number | null;
}

export interface Task {
  readonly id: number;
  readonly changeId: number;
  readonly key: string;
  readonly title: string;
  readonly kind: (typeof TASK_KINDS)[number];
  readonly objective: string;
  /** Keys. */
  readonly dependsOn: readonly string[];
  readonly state: (typeof TASK_STATES)[number];
  /** What is done next. Each step can be repeated, so a crash or a retry goes on from here. */
  readonly step: "agent" | "commit" | "submit" | "verdict" | "update";
  /** Not from the plan: it repairs the whole change for the target, and lands there. */
  readonly isFinal: boolean;
  /** Its workspace's item. */
  readonly item: string | null;
  /** The last commit of its work. */
  readonly head: string | null;
  /** How often a failure has gone back to the agent since the last retry. */
  readonly repairs: number;
  /** How often an agent has been started for it. */
  readonly attempts: number;
  /** Ids, oldest first. */
  readonly submissions: readonly number[];
  /** Its last failure card. It stays after a repair. */
  readonly failure: Failure | null;
}

export const changeById = (host: Host, id: number): Change | undefined =>
  database(host).get<Change>("SELECT * FROM changes WHERE id = ?", id);

/** Newest first. */
export const changesOf = (host: Host, rigId: number, limit: number): Change[] =>
  database(host).all<Change>("SELECT * FROM changes WHERE rigId = ? ORDER BY id DESC LIMIT ?", rigId, limit);

/** In the plan's order. */
export const tasksOf = (host: Host, changeId: number): Task[] =>
  database(host).all<Task>("SELECT * FROM tasks WHERE changeId = ? ORDER BY id", changeId);

/** Feedback that failed costs a reviewed change only that task: the result before it is shown again. */
export const isGivenUp = (
  { isReviewed, feedback }: Pick<Change, "isReviewed" | "feedback">,
  { key, state }: Pick<Task, "key" | "state">,
): boolean => isReviewed && state === "failed" && feedback.some(({ task }) => task === key);

/** The tasks that must land before the change can. */
export const neededTasksOf = (host: Host, change: Change): Task[] =>
  tasksOf(host, change.id).filter((task) => !isGivenUp(change, task));

/** The fields that give a change its whole time and all its agent calls again. */
export const renewedLimits = ({ earlierMs, spentMs, agentCalls }: Change): Partial<Change> => ({
  earlierMs: earlierMs + spentMs,
  spentMs: 0,
  callsAtRetry: agentCalls,
});

export const openChanges = (host: Host): Change[] =>
  database(host).all<Change>("SELECT * FROM changes INDEXED BY openChanges WHERE endedAt IS NULL ORDER BY id");

export const openChangesOf = (host: Host, rigId: number): Change[] =>
  openChanges(host).filter((change) => change.rigId === rigId);

export const isChangeBranch = (host: Host, rigId: number, branch: string): boolean =>
  openChangesOf(host, rigId).some((change) => change.branch === branch);

/** What it waits for a person to approve. A cancellation ends that wait, and so does a word on its held submission. */
export function awaitedOf(host: Host, { stoppedFor, isCancelling, submissionId }: Change): Stage | null {
  if (stoppedFor === null || isCancelling) return null;
  const held = submissionId === null ? undefined : submissionById(host, submissionId);
  return held && !awaitsApproval(held) ? null : stoppedFor;
}

/** The open changes that need a conductor. */
export const dueChanges = (host: Host): Change[] => openChanges(host).filter((change) => !awaitedOf(host, change));

/** Such a change is due, but the runner watches it, and no conductor. */
export const awaitsForge = ({ forgeWait, isCancelling }: Change): boolean => forgeWait !== null && !isCancelling;

/** Feedback may have ended the wait meanwhile. */
export const noteForgeWait = (host: Host, id: number, words: string | null): void =>
  void database(host).run("UPDATE changes SET forgeWait = ? WHERE id = ? AND forgeWait IS NOT NULL", words, id);

export const changeByRequest = (host: Host, rigId: number, clientRequestId: string): Change | undefined =>
  database(host).get<Change>("SELECT * FROM changes WHERE rigId = ? AND clientRequestId = ?", rigId, clientRequestId);

export const insertChange = (
  host: Host,
  fields: Pick<Change, "rigId" | "goal" | "clientRequestId" | "target" | "branch" | "isReviewed" | "byRequest">,
): Change => database(host).insert<Change>("changes", { ...fields, createdAt: Date.now() });

export const updateChange = (host: Host, id: number, fields: Partial<Change>): void =>
  database(host).update<Change>("changes", id, fields);

export type NewTask = Pick<Task, "changeId" | "key" | "title" | "kind" | "objective" | "dependsOn"> & Partial<Task>;

export const insertTask = (host: Host, fields: NewTask): Task => database(host).insert<Task>("tasks", fields);

export const deleteTasks = (host: Host, changeId: number): void =>
  void database(host).run("DELETE FROM tasks WHERE changeId = ?", changeId);

export function updateTask(host: Host, task: Task, fields: Partial<Task>): Task {
  database(host).update<Task>("tasks", task.id, fields);
  return { ...task, ...fields };
}

/** Held by the process that drives a change. */
export const conductorLock = (id: number): string => `change-${id}`;

export const hasConductor = (host: Host, { id }: Pick<Change, "id">): boolean => isLocked(host, conductorLock(id));
