import * as z from "zod";
import type { Host } from "../../host/host.ts";
import { remoteContext } from "../../operations/context.ts";
import {
  approve,
  listDisputed,
  pause,
  prioritize,
  resume,
  startRunner,
  withdraw,
} from "../../operations/gate/control.ts";
import { submit } from "../../operations/gate/land.ts";
import { revert } from "../../operations/gate/revert.ts";
import { disputedList } from "../board-schemas.ts";
import { type Api, addRoute } from "../route.ts";
import * as schemas from "../schemas.ts";

const { priority } = schemas.submission.shape;
const ofRig = { method: "post", params: z.object({ rig: z.string() }) } as const;
const ofSubmission = {
  method: "post",
  params: z.object({ rig: z.string(), id: z.string() }),
  answer: schemas.submission,
} as const;
const pausing = z.object({ rig: z.string(), paused: z.boolean() });

export function controlRoutes(api: Api, host: Host): void {
  addRoute(api, {
    ...ofRig,
    path: "/v1/rigs/{rig}/submissions",
    operationId: "submit",
    summary: "Queue a workspace's last commit, or change the priority of the submission that has it",
    body: z.object({ item: z.string(), priority: priority.optional() }),
    answer: schemas.submission,
    run: ({ params, body }) => submit(remoteContext(host, params.rig), body),
  });

  addRoute(api, {
    ...ofSubmission,
    path: "/v1/rigs/{rig}/submissions/{id}/priority",
    operationId: "prioritize",
    summary: "Change the priority of an open submission",
    body: z.object({ priority }),
    run: ({ params: { rig, id }, body }) => prioritize(remoteContext(host, rig), { id, ...body }),
  });

  addRoute(api, {
    ...ofSubmission,
    path: "/v1/rigs/{rig}/submissions/{id}/approve",
    operationId: "approve",
    summary: "Let a submission land that touches the paths of landing.approval",
    run: ({ params: { rig, id } }) => approve(remoteContext(host, rig), { id }),
  });

  addRoute(api, {
    ...ofSubmission,
    path: "/v1/rigs/{rig}/submissions/{id}/withdraw",
    operationId: "withdraw",
    summary: "Take a submission out of the queue",
    body: z.object({ force: z.boolean().optional() }),
    run: ({ params: { rig, id }, body }) => withdraw(remoteContext(host, rig), { id, ...body }),
  });

  addRoute(api, {
    ...ofSubmission,
    path: "/v1/rigs/{rig}/submissions/{id}/revert",
    operationId: "revert",
    summary: "Queue a submission that takes a landed one out again",
    body: z.object({ priority: priority.optional() }),
    run: ({ params: { rig, id }, body }) => revert(remoteContext(host, rig), { id, ...body, wait: false }),
  });

  addRoute(api, {
    ...ofRig,
    path: "/v1/rigs/{rig}/pause",
    operationId: "pause",
    summary: "Stop starting and landing this rig's submissions",
    answer: pausing,
    run: ({ params }) => pause(remoteContext(host, params.rig)),
  });

  addRoute(api, {
    ...ofRig,
    path: "/v1/rigs/{rig}/resume",
    operationId: "resume",
    summary: "End a pause, and clear every hold but those for approval",
    answer: pausing.extend({ released: z.int() }),
    run: ({ params }) => resume(remoteContext(host, params.rig)),
  });

  addRoute(api, {
    ...ofRig,
    method: "get",
    path: "/v1/rigs/{rig}/disputed-landings",
    operationId: "listDisputedLandings",
    summary: "The lost or differing landings that a resume would accept",
    answer: disputedList,
    run: ({ params }) => listDisputed(remoteContext(host, params.rig)),
  });

  addRoute(api, {
    ...ofRig,
    path: "/v1/rigs/{rig}/start-runner",
    operationId: "startRunner",
    summary: "Start the runner, which serves every rig, without ending a pause or accepting anything",
    answer: z.object({ started: z.boolean().describe("False if it was running already") }),
    run: ({ params }) => startRunner(remoteContext(host, params.rig)),
  });
}
