import { fault } from "../host/errors.ts";
import type { TrialPlan, TrialRequest } from "./trial-types.ts";

export async function builtInPlan(request: TrialRequest): Promise<TrialPlan> {
  if (request.planBuiltIns) return request.planBuiltIns(request);
  throw fault("no_built_ins", "This process cannot run a project's built-in checks.", "Use the `slipway` command.");
}
