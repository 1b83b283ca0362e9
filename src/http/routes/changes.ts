import * as z from "zod";
import { agentLabel } from "../../changes/agents/agent.ts";
import { cancelChange, retryChange } from "../../changes/control.ts";
import { createChange, GOAL_LIMIT } from "../../changes/create.ts";
import { changeDiff } from "../../changes/diff.ts";
import { readOutput } from "../../changes/output.ts";
import { changeView, findChange } from "../../changes/view.ts";
import { ignore } from "../../host/debug.ts";
import type { Host } from "../../host/host.ts";
import { bindProject, findProject, rigOfProject } from "../../projects/find.ts";
import { type Binding, bind } from "../../rigs/binding.ts";
import { rigNamed } from "../../rigs/locate.ts";
import { loadSettings } from "../../settings/settings.ts";
import { changesOf } from "../../store/apps/changes.ts";
import type { Rig } from "../../store/repositories/rigs.ts";
import { type Api, addRoute, wholeNumber } from "../route.ts";
import * as schemas from "../schemas.ts";
import { projectParams } from "./projects.ts";

/** A project or any rig, as a path names it. */
interface Owner {
  readonly noun: "Project" | "Rig";
  readonly path: string;
  readonly params: z.ZodObject<Record<string, z.ZodString>>;
  /** Starts no git, for the routes that are polled. */
  rig(params: Record<string, string>): Promise<Rig>;
  bind(params: Record<string, string>): Promise<Binding>;
}

const creation = z.object({
  goal: z.string().describe(`In plain words, up to ${GOAL_LIMIT} characters`),
  clientRequestId: z.string().nullish().describe("A request that repeats one gets the change that the first made"),
});

function routesOf(api: Api, host: Host, owner: Owner): void {
  const { noun } = owner;
  const all = `${owner.path}/changes`;
  const params = z.object({ ...owner.params.shape, change: z.string() });
  const find = async (named: z.infer<typeof params>) => findChange(host, await owner.rig(named), named.change);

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
    async run({ params, body: { goal, clientRequestId }, context }) {
      const made = await createChange(await owner.bind(params), {
        goal,
        clientRequestId: clientRequestId ?? undefined,
      });
      const data = changeView(host, made.change);
      return made.replayed ? context.json({ data }, 200) : data;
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
      const changes = changesOf(host, (await owner.rig(params)).id, query.limit);
      // Settings that cannot be read hide no change. Creating one says what is wrong with them.
      const settings = await loadSettings(host).catch(ignore("broken settings are reported elsewhere"));
      const agent = settings?.agent ? agentLabel(settings.agent) : null;
      return { changes: changes.map((change) => changeView(host, change)), agent };
    },
  });

  addRoute(api, {
    method: "get",
    path: `${all}/{change}`,
    operationId: `read${noun}Change`,
    summary: "A change with its tasks and their verdicts",
    params,
    answer: schemas.change,
    run: async ({ params }) => changeView(host, await find(params)),
  });

  addRoute(api, {
    method: "post",
    path: `${all}/{change}/retry`,
    operationId: `retry${noun}Change`,
    summary: "Go on with a change that failed or was cancelled",
    params,
    answer: schemas.change,
    run: async ({ params }) => changeView(host, await retryChange(await owner.bind(params), await find(params))),
  });

  addRoute(api, {
    method: "post",
    path: `${all}/{change}/cancel`,
    operationId: `cancel${noun}Change`,
    summary: "End a change and its agents",
    params,
    answer: schemas.change,
    run: async ({ params }) => changeView(host, await cancelChange(host, await find(params))),
  });

  addRoute(api, {
    method: "get",
    path: `${all}/{change}/diff`,
    operationId: `read${noun}ChangeDiff`,
    summary: "The work of a change, or of one of its tasks",
    params,
    query: z.object({ task: z.string().optional().describe("A task's key") }),
    answer: schemas.changeDiff,
    run: async ({ params, query }) => changeDiff(await owner.bind(params), await find(params), query.task || undefined),
  });

  addRoute(api, {
    method: "get",
    path: `${all}/{change}/tasks/{task}/output`,
    operationId: `read${noun}TaskOutput`,
    summary: "What a task's agent printed, in all its attempts",
    params: params.extend({ task: z.string() }),
    query: z.object({ offset: wholeNumber.default(0).describe("The `nextOffset` of the answer before") }),
    answer: schemas.taskOutput,
    run: async ({ params, query }) => readOutput(host, await find(params), params.task, query.offset),
  });
}

export function changeRoutes(api: Api, host: Host): void {
  routesOf(api, host, {
    noun: "Project",
    path: "/v1/projects/{id}",
    params: projectParams,
    async rig({ id = "" }) {
      const project = findProject(host, id);
      // For a project without a rig, binding says why it has none.
      return rigOfProject(host, project) ?? (await bindProject(host, project)).rig;
    },
    bind: ({ id = "" }) => bindProject(host, findProject(host, id)),
  });
  routesOf(api, host, {
    noun: "Rig",
    path: "/v1/rigs/{rig}",
    params: z.object({ rig: z.string() }),
    rig: async ({ rig = "" }) => rigNamed(host, rig),
    bind: ({ rig = "" }) => bind(host, rigNamed(host, rig)),
  });
}
