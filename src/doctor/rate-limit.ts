import { AFTER_PAUSE, forgePause, limitOn, SLOWDOWN } from "../forges/budget.ts";
import type { Host } from "../host/host.ts";
import { formatTime } from "../host/values/duration.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import type { Result } from "./finding.ts";

/** From what the forge last said. During a pause, it may not be asked. */
export function examineRateLimit(host: Host, rig: Rig): Result | undefined {
  const pause = forgePause(host, rig.url);
  if (pause) return { ok: false, message: pause.message, hint: AFTER_PAUSE };
  const low = limitOn(host, rig.url, "low");
  if (!low) return undefined;
  return {
    ok: true,
    message: `Few calls to ${low.url} are left, so polls are ${SLOWDOWN} times slower until ${formatTime(low.until)}.`,
    hint: "Give the gate an account of its own, or raise `poll` under [[forge]].",
  };
}
