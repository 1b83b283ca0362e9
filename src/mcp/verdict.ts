import { SECOND } from "../host/values/duration.ts";
import { waitBriefly } from "../operations/gate/wait.ts";
import { inBrief } from "../store/queue/checks.ts";
import type { ToolContext } from "./tool.ts";

/** A thousand checks would fill an agent's context. */
export { inBrief };

/** A submission once it has ended, or as it is when the wait or the call's time is up. */
export const awaitVerdict = (context: ToolContext, id: number, seconds = 0) =>
  waitBriefly(context, id, Math.min(seconds * SECOND, context.deadline - performance.now()), context.signal).then(
    inBrief,
  );
