import { logIgnored } from "../../host/debug.ts";
import type { Host } from "../../host/host.ts";
import { SECOND } from "../../host/values/duration.ts";
import { type Call, insertCall, updateCall } from "../../store/apps/calls.ts";
import type { Model } from "../models/model.ts";
import { believable, type OnUsage } from "./report.ts";

/** Stores what one call reports while it runs, at most once a second, so a kill loses no more than that second. */
export async function metered<T>(
  host: Host,
  owner: Pick<Call, "changeId" | "taskId">,
  call: (onUsage: OnUsage) => Promise<T>,
): Promise<T> {
  const { id } = insertCall(host, owner);
  let used: Pick<Call, "tokens" | "cost"> = { tokens: null, cost: null };
  let stored = used;
  function store(): void {
    try {
      if (stored !== used) updateCall(host, id, used);
      stored = used;
    } catch (error) {
      logIgnored("the work goes on without its usage", error);
    }
  }
  const timer = setInterval(store, SECOND).unref();
  try {
    return await call((report) => {
      const { tokens, cost } = believable(report);
      if (tokens || cost) used = { tokens: tokens ?? used.tokens, cost: cost ?? used.cost };
    });
  } finally {
    clearInterval(timer);
    store();
  }
}

/** Each question counts as a call of the change. */
export const meteredModel = (host: Host, changeId: number, model: Model): Model => ({
  label: model.label,
  ask: (question) => metered(host, { changeId, taskId: null }, (onUsage) => model.ask({ ...question, onUsage })),
});
