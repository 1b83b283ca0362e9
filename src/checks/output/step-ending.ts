import { constants } from "node:os";
import { formatDuration } from "../../host/values/duration.ts";
import type { Step, StepResult } from "../executors/executor.ts";
import { KILLED_STATUS } from "../executors/supervise.ts";

export type Ending = Extract<StepResult, { kind: "exited" | "timed-out" }>;

/** A shell gives 128 plus a signal's number. */
function describeExit(step: Pick<Step, "timeoutMs">, ending: Ending): string {
  if (ending.kind === "timed-out") return `timed out after ${formatDuration(step.timeoutMs)}`;
  const signal = Object.entries(constants.signals).find(([, number]) => number === ending.status - 128)?.[0];
  const meaning = ending.status === 127 ? "command not found" : signal;
  return `exited with status ${ending.status}${meaning ? ` (${meaning})` : ""}`;
}

/** How a step that failed ended, to follow its name in a sentence. */
export const describeEnding = (step: Pick<Step, "timeoutMs">, ending: Ending): string =>
  `${ending.limit ? `hit ${ending.limit} and ` : ""}${describeExit(step, ending)}`;

/** Whether SIGKILL ended it, and neither Slipway's timeout nor one of the host's limits sent that. */
export const wasKilled = (result: StepResult): boolean =>
  result.kind === "exited"
    ? result.status === KILLED_STATUS && !result.limit
    : result.kind === "lost" && !!result.wasKilled;
