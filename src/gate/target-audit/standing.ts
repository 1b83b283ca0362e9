// When an audit of a rig's branch is due, and what the last one found.
import { CHECKOUT, TOOLCHAIN } from "../../checks/policy/types.ts";
import type { Host } from "../../host/host.ts";
import { HOUR, isRecent } from "../../host/values/duration.ts";
import { inQuotes, shortSha, someOf } from "../../host/values/text.ts";
import { type TargetAudit, targetAuditOf, updateTargetAudit } from "../../store/queue/target-audits.ts";
import type { TrialRecord } from "../../store/queue/trials.ts";
import type { Rig } from "../../store/repositories/rigs.ts";

export interface AuditView {
  readonly lastAt: string | null;
  readonly dueAt: string | null;
  readonly failure: { readonly checks: readonly string[]; readonly message: string; readonly hint: string } | null;
}

export function isAuditDue(host: Host, { id, paused }: Rig): boolean {
  const { everyMs, since = 0, faultedAt } = targetAuditOf(host, id) ?? {};
  if (!everyMs || paused) return false;
  return !isRecent(since, everyMs) && !isRecent(faultedAt ?? 0, Math.min(everyMs, HOUR));
}

function failureOf({ branch }: Rig, { checks, commit, log }: NonNullable<TargetAudit["failure"]>) {
  const names = someOf(checks.map(inQuotes));
  return {
    checks,
    message: `An audit of ${branch} at ${shortSha(commit)}, with no cache and no earlier pass, failed ${names}. Those passes and the build caches of ${branch} were dropped.`,
    hint: `${log ? `Read ${log}. ` : ""}Land a fix, or mend what the check needs on this machine and run \`slipway check --fresh\` in a workspace. A new pass clears this.`,
  };
}

/** `null` when the policy asks for no audit and none has left a failure. */
export function auditView(host: Host, rig: Rig): AuditView | null {
  const audit = targetAuditOf(host, rig.id);
  if (!audit || (audit.everyMs === null && !audit.failure)) return null;
  const { everyMs, since, endedAt, failure } = audit;
  return {
    lastAt: endedAt === null ? null : new Date(endedAt).toISOString(),
    dueAt: everyMs === null ? null : new Date(since + everyMs).toJSON(),
    failure: failure && failureOf(rig, failure),
  };
}

/** A pass in a trial that began after the audit rests on nothing that the audit dropped. */
export function clearAuditFailure(host: Host, trial: TrialRecord, isWhole: boolean): void {
  const { failure, endedAt } = targetAuditOf(host, trial.rigId) ?? {};
  if (!failure || trial.startedAt < (endedAt ?? 0)) return;
  const last = new Map(trial.runs.map(({ step, verdict }) => [step, verdict]));
  const hasRun = trial.runs.some(({ verdict }) => verdict === "passed");
  // A whole pass also covers a check that is gone from the policy. What comes before the checks is tried only if one runs.
  const isCovered = (name: string): boolean =>
    isWhole && trial.outcome === "passed" && (hasRun || (name !== TOOLCHAIN && name !== CHECKOUT));
  const checks = failure.checks.filter((name) => last.get(name) !== "passed" && !isCovered(name));
  updateTargetAudit(host, trial.rigId, { failure: checks.length > 0 ? { ...failure, checks } : null });
}
