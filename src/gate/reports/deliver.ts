import type { Forge } from "../../forges/forge.ts";
import { errorCode } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { UNREACHABLE } from "../../rigs/canonical.ts";
import type { Report } from "../../store/queue/reports.ts";
import { postCard } from "./comment.ts";
import { postStatus } from "./commit-status.ts";
import { conclude, restoreBranch } from "./conclude.ts";

export const isOutage = (error: unknown): boolean =>
  errorCode(error) === "forge_unreachable" || errorCode(error) === UNREACHABLE;

/** Tells a request one piece of news. A step that the forge refuses does not keep the others from it. */
export async function deliver(binding: Binding, forge: Forge, report: Report): Promise<void> {
  const refusals: unknown[] = [];
  for (const step of [restoreBranch, postStatus, postCard, conclude]) {
    try {
      await step(binding, forge, report);
    } catch (error) {
      if (isOutage(error)) throw error;
      refusals.push(error);
    }
  }
  if (refusals.length > 0) throw refusals[0];
}
