// The schema of every answer and event. OpenAPI and the types of shapes.ts are both made from these.
import * as z from "zod";
import { PREVIEW_STATES } from "../projects/previews/preview.ts";
import { RELEASE_OUTCOMES } from "../projects/releases/view.ts";
import { CHANGE_STATES, STAGES, TASK_KINDS, TASK_STATES } from "../store/apps/changes.ts";
import { PRIORITIES, SUBMISSION_STATES } from "../store/queue/submissions.ts";

export const list = <Item extends z.ZodType>(item: Item) => z.array(item).readonly();
const text = z.string();
const time = z.iso.datetime();

export const error = z.object({ code: text, message: text, hint: text }).meta({ id: "Error" });

const failure = z.object({ check: text.nullable(), summary: text, paths: list(text), code: text, hint: text });

export const submission = z
  .object({
    id: z.int(),
    kind: z.enum(["land", "check"]).describe("A `check` lands nothing"),
    item: text,
    head: text,
    state: z.enum(SUBMISSION_STATES),
    commit: text.nullable(),
    generation: z.int().nullable(),
    failure: failure.nullable(),
    target: text,
    agent: text.nullable(),
    priority: z.enum(PRIORITIES),
    approval: z.object({ by: text, at: time }).nullable().describe("Who approved this head, and when"),
    reverts: z.int().nullable().describe("The submission that it takes out again"),
    revertedBy: z.int().nullable().describe("The landed submission that has taken it out"),
    includes: list(text).describe("The other items that land with it"),
    regenerated: list(text).describe("The files that both sides changed, and that [[regenerate]] rules rebuilt"),
    checks: list(
      z.object({ name: text, verdict: z.enum(["passed", "failed", "lost", "cancelled", "reused"]), reason: text }),
    ).describe("Why each check ran, or whose pass it reused. In a list of submissions at most 50, failed ones first"),
    checkCounts: z.object({ ran: z.int(), failed: z.int(), reused: z.int() }),
    flaky: list(text),
    warnings: list(text),
    waiting: z
      .object({ code: text, message: text, submissions: list(z.int()).optional(), paths: list(text).optional() })
      .nullable()
      .describe("Why it is not moving"),
    lane: text
      .nullable()
      .describe("Named after one of its checks. Null in the main lane, in none, and once it has ended"),
    parent: text.nullable().describe("The item that it was stacked on"),
    followedBy: z
      .object({ id: z.int(), state: text })
      .nullable()
      .describe(
        "If it came to nothing: of its item's later submissions, the first that landed, or else the newest that was not withdrawn",
      ),
    createdAt: time,
    endedAt: time.nullable(),
    step: text.nullable().optional().describe("What is running for it, or awaited"),
  })
  .meta({ id: "Submission" });

export const run = z.object({
  step: text,
  verdict: z.enum(["passed", "failed", "lost", "cancelled", "skipped", "reused", "running"]),
  durationMs: z.number(),
  reason: text.optional(),
});

export const trial = z
  .object({
    id: z.int(),
    purpose: z.enum(["candidate", "target", "clash", "warm", "audit"]),
    members: list(z.object({ id: z.int(), item: text, kind: z.enum(["land", "check"]) })).describe(
      "The submissions in the candidate, in order",
    ),
    landed: z.boolean().describe("Whether the target moved to it"),
    tree: text,
    base: text,
    executor: text,
    confinement: text,
    outcome: z.enum(["passed", "failed", "refused", "lost", "cancelled"]).nullable(),
    startedAt: time,
    endedAt: time.nullable(),
    durationMs: z.number(),
    runs: list(run).describe("At most 50, failed ones first when there are more"),
    runCount: z.int(),
    flaky: list(text),
  })
  .meta({ id: "Trial" });

export const workspace = z
  .object({
    item: text,
    path: text,
    branch: text,
    target: text,
    port: z.int().nullable(),
    agent: text.nullable(),
    parent: text.nullable().describe("The item that it is stacked on"),
    head: text.nullable(),
    dirty: z.boolean(),
    ahead: z.int(),
    behind: z.int(),
    conflicts: list(text),
    problem: text.nullable(),
    submission: z.object({ id: z.int(), state: submission.shape.state }).nullable().describe("Its last land or check"),
    overlaps: list(z.object({ item: text, paths: list(text) }))
      .optional()
      .describe("The workspaces whose commits would conflict with its own"),
  })
  .meta({ id: "Workspace" });

export const problem = z.object({ code: text, message: text, repair: text });

const checksFailed = z.object({ checks: list(text), message: text, hint: text });

/** As `status --json` has them. */
export const gate = z.object({
  tip: text.describe("Of the branch, when the canonical was last asked"),
  stopped: z.boolean().describe("By `slipway stop`, and no command has needed the runner since"),
  red: z
    .object({
      ...checksFailed.shape,
      commit: text,
      confirmed: z.boolean().describe("False after a resume, or once the branch has moved"),
      summary: text,
    })
    .nullable()
    .describe("What the branch itself fails"),
  audit: z.object({ lastAt: time.nullable(), dueAt: time.nullable(), failure: checksFailed.nullable() }).nullable(),
  forgePause: z.object({ until: text, message: text }).nullable(),
  reportsBehind: z.object({ requests: list(z.int()), reason: text.nullable() }).nullable(),
});

export const rig = z
  .object({
    name: text,
    path: text,
    identity: text,
    url: text,
    branch: text,
    head: text,
    hosted: z.boolean(),
    client: text.nullable(),
    paused: z.boolean(),
    generation: z.int(),
    ...gate.shape,
    project: z.object({ id: text, slug: text }).nullable(),
    inspectedAt: time.nullable().describe("When git was asked for problems and workspace states; null if not yet"),
    problems: list(problem),
    workspaces: list(workspace),
    submissions: list(submission).describe("The open ones and the last that ended, oldest first"),
  })
  .meta({ id: "Rig" });

const runner = z.object({ pid: z.int() }).nullable();
export const remote = z
  .object({ address: text, taskQueue: text, workers: list(text).nullable(), problem: error.nullable() })
  .nullable()
  .describe("Who takes the runs. Null when checks run on this machine");
export const rigList = z.object({ rigs: list(rig), runner, remote });
export const rigDetail = z.object({
  ...rig.shape,
  runner,
  remote,
  trials: list(trial).describe("The last, oldest first"),
});
export const submissionDetail = z.object({ submission, trials: list(trial) });

export const logPart = z.object({
  trialId: z.int().nullable().describe("When it changes, the log is another one: read from offset 0"),
  text,
  offset: z.int().describe("Where `text` starts, in bytes"),
  nextOffset: z.int(),
  done: z.boolean().describe("Whether the submission has ended and this is the end of its log"),
});

export const project = z
  .object({
    id: text,
    name: text,
    slug: text,
    status: z.enum(["active", "archived"]),
    rig: text.nullable(),
    canonical: z.object({ url: text, generation: z.int(), commit: text.nullable() }),
    createdAt: time,
    archivedAt: time.nullable(),
    restorableUntil: time.nullable(),
  })
  .meta({ id: "Project" });

export const projectList = z.object({ projects: list(project), nextCursor: text.nullable() });

export const release = z.object({
  generation: z.int(),
  status: z.enum(["queued", "building", "deployed", "failed", "superseded"]),
  failureReason: text.nullable(),
  commit: text,
  bundle: text.nullable(),
  createdAt: time,
});

export const app = z
  .object({
    url: text,
    status: z.enum(["ready", "archived"]),
    generation: z.int().describe("The one being served"),
    bundle: text.nullable(),
    releases: list(release).describe("Newest first"),
  })
  .meta({ id: "App" });

export const generation = z.object({
  generation: z.int(),
  commit: text,
  tree: text,
  title: text,
  createdAt: time,
  hasApp: z.boolean().describe("Without one, a rollback to it leaves nothing to release"),
  screenshots: list(text),
});

export const generationList = z.object({ generations: list(generation).describe("Newest first") });

const reporting = z.int().describe("How many of the calls reported it");

const usage = z
  .object({
    calls: z.int().describe("Of the model and the agent, also those that reported nothing"),
    tokens: z
      .object({ input: z.int(), cached: z.int().describe("Part of `input`"), output: z.int(), calls: reporting })
      .nullable(),
    costs: list(z.object({ amount: z.number(), currency: text, calls: reporting })).describe("One for each currency"),
  })
  .meta({ id: "Usage" });

export const task = z
  .object({
    key: text,
    title: text,
    kind: z.enum(TASK_KINDS),
    objective: text,
    dependsOn: list(text),
    state: z.enum(TASK_STATES),
    item: text.nullable().describe("Its workspace's"),
    attempts: z.int().describe("How often an agent has been started for it"),
    usage: usage.nullable().describe("What its agent reported, over all attempts"),
    submissions: list(submission).describe("The gate's verdicts on its work, oldest first"),
    failure: failure.nullable().describe("The last card that it got. It stays after a repair"),
  })
  .meta({ id: "Task" });

const changeRelease = z.object({
  status: z.enum(RELEASE_OUTCOMES),
  message: text.describe("What is live, and why this change is not"),
  hint: text.nullable(),
  failureReason: text.nullable(),
  project: text.describe("Its slug"),
  liveGeneration: z
    .int()
    .nullable()
    .describe("Null while the app's address gives only the placeholder, or is archived"),
  restorableUntil: time.nullable().describe("When an archived project is deleted"),
});

export const change = z
  .object({
    id: z.int(),
    goal: text,
    title: text.nullable().describe("The plan's"),
    state: z.enum(CHANGE_STATES),
    target: text,
    branch: text.describe("Its own, on which its tasks land"),
    commit: text.nullable(),
    generation: z.int().nullable(),
    agentCalls: z.int(),
    tasks: list(task).describe("In the plan's order"),
    usage: usage.nullable().describe("What the planner and every agent reported"),
    submission: submission.nullable().describe("Of the whole change, to the target"),
    request: z
      .object({
        number: z.int(),
        url: text,
        state: z.enum(["open", "merged", "closed"]).describe("When it was last read"),
        waitingFor: text.nullable().describe('Completes "It waits for …"'),
      })
      .nullable()
      .describe("The request on the forge, where it lands by one"),
    failure: failure.nullable(),
    noVerdict: z.boolean().describe("It failed because the host or the canonical did, or because the target is red"),
    review: z.boolean().describe("It stops for a person at its plan and at its result"),
    awaiting: z.enum(STAGES).nullable().describe("What it waits for a person to approve or amend"),
    revision: z.int().describe("Counts its stops. Send it with an answer, to say what you saw"),
    head: text.nullable().describe("The commit that is shown for landing, or was approved"),
    approval: submission.shape.approval,
    feedback: list(
      z.object({
        stage: z.enum(STAGES),
        revision: z.int(),
        text,
        task: text.nullable().describe("The key of the task that carries it; null for feedback on a plan"),
        at: time,
      }),
    ).describe("Its rounds, oldest first"),
    previewUrl: text.nullable().describe("Where a project's waiting result can be tried"),
    preview: z.object({ status: z.enum(PREVIEW_STATES), failureReason: text.nullable() }).nullable(),
    rolledBack: z
      .object({ by: z.enum(["rollback", "revert"]), generation: z.int().nullable().describe("That took it out") })
      .nullable()
      .describe("Set while a change that landed is off its target again"),
    workedMs: z.int().describe("Without the waits for a person and for a retry"),
    repairs: z.int().describe("How often a failure went back to an agent"),
    createdAt: time,
    endedAt: time.nullable(),
    release: changeRelease.nullable().describe("In a project, once the change has landed or the project is archived"),
  })
  .meta({ id: "Change" });

export const changeList = z.object({
  changes: list(change).describe("Newest first"),
  agent: text.nullable().describe("A name for the agent that the settings name; null when none is set"),
  hasForge: z.boolean().describe("Whether a change can land by a request"),
});

export const changeDiff = z.object({
  paths: list(text),
  patch: text,
  truncated: z.boolean().describe("Whether `patch` was cut short"),
});

export const taskOutput = z.object({
  text,
  offset: z.int().describe("Where `text` starts, in bytes"),
  nextOffset: z.int(),
  done: z.boolean().describe("Whether the task has ended and this is the end of its output"),
});

export const suggestions = z.object({ suggestions: list(text).describe("Up to 4, best first"), generation: z.int() });

export const event = z
  .discriminatedUnion("type", [
    z.object({ type: z.literal("ready") }).describe("First on every connection: read everything anew"),
    z.object({ type: z.literal("rig"), rig: text }).describe("It came, went, or its queue or workspaces changed"),
    z.object({ type: z.literal("project"), id: text, slug: text }).describe("It, a generation or a release changed"),
    z.object({ type: z.literal("change"), rig: text, id: z.int() }).describe("It came, or it or a task of it changed"),
    z
      .object({ type: z.literal("submission"), rig: text, id: z.int(), state: submission.shape.state })
      .describe("It came, or entered that state"),
    z.object({ type: z.literal("runner") }),
  ])
  .meta({ id: "Event" });
