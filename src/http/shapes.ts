// The type of every answer and event. The dashboard imports these, and no code.
import type * as z from "zod";
import type * as boards from "./board-schemas.ts";
import type * as history from "./history-schemas.ts";
import type * as schemas from "./schemas.ts";

type Shape<Name extends keyof typeof schemas> = z.infer<(typeof schemas)[Name]>;

export type ApiError = Shape<"error">;
export type Envelope<Data> = { data: Data } | { error: ApiError };

export type Submission = Shape<"submission">;
export type Failure = NonNullable<Submission["failure"]>;
export type Run = Shape<"run">;
export type Trial = Shape<"trial">;
export type Workspace = Shape<"workspace">;
export type Problem = Shape<"problem">;
export type Rig = Shape<"rig">;
export type Release = Shape<"release">;
export type Generation = Shape<"generation">;

export type RigSummary = z.infer<typeof boards.rigSummary>;

/** `GET /v1/overview` */
export type Overview = z.infer<typeof boards.overview>;
/** `GET /v1/rigs/:rig/board` */
export type Board = z.infer<typeof boards.board>;
/** `GET /v1/rigs/:rig/disputed-landings` */
export type DisputedList = z.infer<typeof boards.disputedList>;
/** `GET /v1/rigs/:rig/workspaces` */
export type WorkspaceList = z.infer<typeof boards.workspaceList>;
/** `GET /v1/rigs` */
export type RigList = Shape<"rigList">;
/** `GET /v1/rigs/:rig` */
export type RigDetail = Shape<"rigDetail">;
/** `GET /v1/rigs/:rig/submissions/:id` */
export type SubmissionDetail = Shape<"submissionDetail">;
/** `GET /v1/rigs/:rig/submissions/:id/log?offset=`. Output makes no event, so poll it until `done`. */
export type LogPart = Shape<"logPart">;
/** `GET /v1/rigs/:rig/submissions?item=&agent=&state=&q=&kind=&cursor=&limit=` */
export type SubmissionList = z.infer<typeof history.submissionList>;
/** `GET /v1/rigs/:rig/submissions/:id/diff`. Once the commits are gone, it is the error `commit_gone`. */
export type SubmissionDiff = z.infer<typeof history.submissionDiff>;
/** `GET /v1/rigs/:rig/stats?days=` */
export type Stats = z.infer<typeof history.stats>;
/** `GET /v1/projects?limit=&cursor=` */
export type ProjectList = Shape<"projectList">;
/** `POST /v1/projects`, `GET P`, `DELETE P`, `POST P/provision`, `POST P/restore` */
export type Project = Shape<"project">;
/** `GET P/app`, and at least this from `POST P/app` and `POST P/rollback` */
export type App = Shape<"app">;
/** `GET P/generations`. `GET P/generations/:n/screenshots/:name` is a PNG, and needs the token too. */
export type GenerationList = Shape<"generationList">;

// Below, `C` is `P/changes` or `/v1/rigs/:rig/changes`.
export type Task = Shape<"task">;
/** `POST C {goal, clientRequestId?}`, `GET C/:change`, `POST C/:change/retry`, `POST C/:change/cancel` */
export type Change = Shape<"change">;
/** `GET C?limit=` */
export type ChangeList = Shape<"changeList">;
/** `GET C/:change/diff?task=` */
export type ChangeDiff = Shape<"changeDiff">;
/** `GET C/:change/tasks/:task/output?offset=`. Output makes no event, so poll it until `done`. */
export type TaskOutput = Shape<"taskOutput">;
/** `GET P/suggestions` */
export type Suggestions = Shape<"suggestions">;

/** The `data:` line of each event of `GET /v1/events`, whose `event:` line repeats the type. */
export type ServerEvent = Shape<"event">;
