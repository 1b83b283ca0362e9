// The answers that the dashboard's overview, rig page and workspace list are drawn from.
import * as z from "zod";
import { STAGES } from "../store/apps/changes.ts";
import { gate, list, problem, remote, rig, submission, trial, workspace } from "./schemas.ts";

const marked = workspace.extend({ submission: submission.pick({ id: true, state: true, kind: true }).nullable() });

export const rigSummary = z
  .object({
    ...rig.pick({ name: true, identity: true, hosted: true, branch: true, generation: true, paused: true }).shape,
    ...gate.shape,
    project: rig.shape.project,
    inspectedAt: rig.shape.inspectedAt,
    problems: list(problem),
    runner: z.object({ pid: z.int() }).nullable(),
    remote,
    reviews: list(
      z.object({
        id: z.int(),
        title: z.string(),
        awaiting: z.enum(STAGES),
        held: z.int().nullable().describe("Its submission, where the policy holds that for approval"),
      }),
    ).describe("The changes that wait for a person, oldest first"),
    counts: z.object({
      approvals: z.int(),
      blocked: z.int(),
      unmended: z.int(),
      running: z.int(),
      waiting: z.int(),
      workspaces: z.int(),
    }),
  })
  .meta({ id: "RigSummary" });

export const overview = z.object({
  rigs: list(rigSummary),
  latest: list(z.object({ ...submission.shape, rig: z.string() })).describe("The 10 newest to land, newest first"),
});

export const board = z.object({
  ...rigSummary.shape,
  hookProblems: list(z.object({ hook: z.int().nullable(), message: z.string(), hint: z.string() })),
  approvals: list(submission).describe("Held until someone approves. This and the next four have at most 100"),
  blocked: list(submission).describe("Held until someone mends the target or accepts what happened to it"),
  unmended: list(submission).describe(
    "Failures, conflicts and errors that no later submission of the item to that target follows",
  ),
  running: list(submission),
  waiting: list(submission).describe("Every other open one, by priority and then by age"),
  ended: list(submission).describe("The last 10 to end, the latest first"),
  trials: list(trial).describe("The last 20 and all that are running, oldest first"),
  workspaces: list(marked.pick({ item: true, agent: true, submission: true })).describe("The 10 newest"),
});

export const disputedList = z.object({
  landings: list(
    z.object({ target: z.string(), commit: z.string(), state: z.string().describe("rewound or differs") }),
  ),
});

export const workspaceList = z.object({
  mayBeStale: z.boolean().describe("Git is slow to look at them, so what it found is kept for longer"),
  inspectedAt: rig.shape.inspectedAt,
  workspaces: list(z.object({ ...marked.shape, overlapCount: z.int().describe("`overlaps` has at most 10") })),
});
