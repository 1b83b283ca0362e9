import * as z from "zod";
import type { Host } from "../../host/host.ts";
import { agentInUse, hasForge } from "../../operations/changes/advice.ts";
import {
  amendChange,
  approveChange,
  cancelChange,
  GOAL_LIMIT,
  requestChange,
  retryChange,
} from "../../operations/changes/control.ts";
import { changeDiff, listChanges, outputPart, showChange } from "../../operations/changes/read.ts";
import { type Context, remoteContext } from "../../operations/context.ts";
import { projectContext } from "../../operations/projects/chosen.ts";
import { type Api, addRoute, outputQuery, wholeNumber } from "../route.ts";
import * as schemas from "../schemas.ts";
import { projectParams } from "./projects.ts";

/** A project or any rig, as a path names it. */
interface Owner {
  readonly noun: "Project" | "Rig";
  readonly path: string;
  readonly params: z.ZodObject<Record<string, z.ZodString>>;
  context(params: Record<string, string>): Context;
}

const creation = z.object({
  goal: z.string().describe(`In plain words, up to ${GOAL_LIMIT} characters`),
  clientRequestId: z.string().nullish().describe("A request that repeats one gets the change that the first made"),
  review: z.boolean().nullish().describe("Stop for approval of the plan, and again of the result"),
  request: z.boolean().nullish().describe("Land by a request on the forge, even where a push would do"),
});

const approval = z.object({
  revision: z.int().nullish().describe("The change's, as you saw it. Refused with 409 if it now shows another"),
});

const amendment = approval.extend({ feedback: z.string().describe(`In plain words, up to ${GOAL_LIMIT} characters`) });

function routesOf(api: Api, owner: Owner): void {
  const { noun } = owner;
  const all = `${owner.path}/changes`;
  const params = z.object({ ...owner.params.shape, change: z.string() });

  addRoute(api, {
    method: "post",
    path: all,
    operationId: `create${noun}Change`,
    summary: "Start a change: a goal becomes a plan, work by agents and one landing",
    params: owner.params,
    body: creation,
    status: 201,
    replay: "The change that an earlier request with this clientRequestId made",
    answer: schemas.change,
    async run({ params, body: { goal, clientRequestId, review, request }, context }) {
      const { change, replayed } = await requestChange(owner.context(params), {
        goal,
        review: review ?? undefined,
        request: request ?? undefined,
        clientRequestId: clientRequestId ?? undefined,
      });
      return replayed ? context.json({ data: change }, 200) : change;
    },
  });

  addRoute(api, {
    method: "get",
    path: all,
    operationId: `list${noun}Changes`,
    summary: "The latest changes",
    params: owner.params,
    query: z.object({ limit: wholeNumber.min(1).max(200).default(20) }),
    answer: schemas.changeList,
    async run({ params, query }) {
      const context = owner.context(params);
      return {
        ...(await listChanges(context, query)),
        ...(await agentInUse(context)),
        hasForge: await hasForge(context),
      };
    },
  });

  addRoute(api, {
    method: "get",
    path: `${all}/{change}`,
    operationId: `read${noun}Change`,
    summary: "A change with its tasks and their verdicts",
    params,
    answer: schemas.change,
    run: ({ params }) => showChange(owner.context(params), { id: params.change }),
  });

  addRoute(api, {
    method: "post",
    path: `${all}/{change}/approve`,
    operationId: `approve${noun}Change`,
    summary: "Let a waiting change go on: run its plan, or land its result",
    params,
    body: approval,
    answer: schemas.change,
    run: ({ params, body: { revision } }) =>
      approveChange(owner.context(params), { id: params.change, revision: revision ?? undefined, wait: false }),
  });

  addRoute(api, {
    method: "post",
    path: `${all}/{change}/amend`,
    operationId: `amend${noun}Change`,
    summary: "Send a waiting change's plan back to the planner, or add a task to its result",
    params,
    body: amendment,
    answer: schemas.change,
    run: ({ params, body: { feedback, revision } }) =>
      amendChange(owner.context(params), { id: params.change, feedback, revision: revision ?? undefined, wait: false }),
  });

  addRoute(api, {
    method: "post",
    path: `${all}/{change}/retry`,
    operationId: `retry${noun}Change`,
    summary: "Go on with a change that failed or was cancelled",
    params,
    answer: schemas.change,
    run: ({ params }) => retryChange(owner.context(params), { id: params.change, wait: false }),
  });

  addRoute(api, {
    method: "post",
    path: `${all}/{change}/cancel`,
    operationId: `cancel${noun}Change`,
    summary: "End a change and its agents",
    params,
    answer: schemas.change,
    run: ({ params }) => cancelChange(owner.context(params), { id: params.change }),
  });

  addRoute(api, {
    method: "get",
    path: `${all}/{change}/diff`,
    operationId: `read${noun}ChangeDiff`,
    summary: "The work of a change, or of one of its tasks",
    params,
    query: z.object({ task: z.string().optional().describe("A task's key") }),
    answer: schemas.changeDiff,
    run: ({ params, query }) => changeDiff(owner.context(params), { id: params.change, task: query.task || undefined }),
  });

  addRoute(api, {
    method: "get",
    path: `${all}/{change}/tasks/{task}/output`,
    operationId: `read${noun}TaskOutput`,
    summary: "What a task's agent printed, in all its attempts",
    params: params.extend({ task: z.string() }),
    query: outputQuery,
    answer: schemas.taskOutput,
    run: ({ params, query }) => outputPart(owner.context(params), { id: params.change, task: params.task, ...query }),
  });
}

export function changeRoutes(api: Api, host: Host): void {
  routesOf(api, {
    noun: "Project",
    path: "/v1/projects/{id}",
    params: projectParams,
    context: ({ id = "" }) => projectContext(host, id),
  });
  routesOf(api, {
    noun: "Rig",
    path: "/v1/rigs/{rig}",
    params: z.object({ rig: z.string() }),
    context: ({ rig = "" }) => remoteContext(host, rig),
  });
}
