import * as z from "zod";
import type { openBoards } from "../../operations/rigs/boards.ts";
import * as schemas from "../board-schemas.ts";
import { type Api, addRoute } from "../route.ts";

const params = z.object({ rig: z.string() });

export function boardRoutes(api: Api, boards: ReturnType<typeof openBoards>): void {
  addRoute(api, {
    method: "get",
    path: "/v1/overview",
    operationId: "readOverview",
    summary: "Every rig in counts, and the newest submissions",
    answer: schemas.overview,
    run: boards.ofAll,
  });

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/board",
    operationId: "readBoard",
    summary: "What in a rig needs a person, what is running, and what waits",
    params,
    answer: schemas.board,
    run: ({ params }) => boards.ofOne(params.rig),
  });

  addRoute(api, {
    method: "get",
    path: "/v1/rigs/{rig}/workspaces",
    operationId: "listWorkspaces",
    summary: "A rig's workspaces, as git last showed them",
    params,
    answer: schemas.workspaceList,
    run: ({ params }) => boards.workspacesIn(params.rig),
  });
}
