import { refusal } from "../../host/errors.ts";
import { readAuditLog } from "../../rigs/guard/audit-log.ts";
import type { Context } from "../context.ts";

const OUTCOMES = ["done", "refused", "failed", "started"];

export interface AuditLogInput {
  /** Also a rig that was removed. */
  readonly rig?: string;
  readonly profile?: string;
  readonly agent?: string;
  readonly outcome?: string;
  readonly limit?: number | string;
}

export async function auditLog({ host }: Context, { rig, profile, agent, outcome, limit = 50 }: AuditLogInput) {
  const hint = "Run `slipway audit-log --help`.";
  if (!/^[1-9]\d{0,8}$/.test(String(limit)))
    throw refusal("usage", `--limit takes a whole number above 0, not "${limit}".`, hint);
  if (outcome !== undefined && !OUTCOMES.includes(outcome))
    throw refusal("usage", `--outcome takes one of ${OUTCOMES.join(", ")}, not "${outcome}".`, hint);
  return { entries: readAuditLog(host, { rig, profile, agent, outcome, limit: Number(limit) }) };
}
