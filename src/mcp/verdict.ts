import { SECOND } from "../host/values/duration.ts";
import { waitBriefly } from "../operations/gate/wait.ts";
import type { ToolContext } from "./tool.ts";

/** A submission once it has ended, or as it is when the wait or the call's time is up. */
export const awaitVerdict = (context: ToolContext, id: number, seconds = 0) =>
  waitBriefly(context, id, Math.min(seconds * SECOND, context.deadline - performance.now()), context.signal);
