import type { Host } from "../../host/host.ts";
import { suggestGoals } from "../../operations/changes/advice.ts";
import { remoteContext } from "../../operations/context.ts";
import { type Api, addRoute } from "../route.ts";
import * as schemas from "../schemas.ts";
import { projectParams } from "./projects.ts";

export function suggestionRoutes(api: Api, host: Host): void {
  addRoute(api, {
    method: "get",
    path: "/v1/projects/{id}/suggestions",
    operationId: "listSuggestions",
    summary: "Goals that suit a project now; none when the model cannot be asked",
    params: projectParams,
    answer: schemas.suggestions,
    run: ({ params }) => suggestGoals(remoteContext(host), { project: params.id }),
  });
}
