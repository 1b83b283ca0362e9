// The one word for a change.
import type { Change } from "../../http/shapes.ts";

export const AWAITED = { plan: "plan to review", landing: "result to review" };

export const isOnForge = ({ request, endedAt }: Change): boolean => !endedAt && Boolean(request?.waitingFor);

export function standingOf(change: Change): string {
  if (change.awaiting) return AWAITED[change.awaiting];
  if (change.rolledBack) return "rolled back";
  return isOnForge(change) ? "waits on the forge" : change.state;
}
