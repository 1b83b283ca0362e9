import type { PlanBuiltIns } from "../../checks/trial-types.ts";

/** Loads the built-in checks on first use, so that a runner without projects never pays for them. */
export const planBuiltIns: PlanBuiltIns = async (request) => (await import("./plan.ts")).planTrial(request);
