// One audit: a rig's branch is checked with no cache and no earlier pass.

import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import { KEEP_VERDICTS_MS } from "../../checks/verdicts/history.ts";
import { revoke } from "../../checks/verdicts/revoke.ts";
import type { Host } from "../../host/host.ts";
import { isRecent } from "../../host/values/duration.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { database } from "../../store/database/database.ts";
import { recordRedTarget } from "../../store/queue/hook-events.ts";
import { targetAuditOf, updateTargetAudit } from "../../store/queue/target-audits.ts";
import { judge } from "../candidates/judge.ts";
import { targetAt } from "../candidates/target.ts";
import type { Slots } from "../queue/slots.ts";
import { auditView } from "./standing.ts";

/** Throws when the host gave no verdict. One that is cut off stays due. */
export async function runAudit(
  host: Host,
  rigId: number,
  slots: Slots,
  signal: AbortSignal,
  planBuiltIns: PlanBuiltIns,
): Promise<void> {
  const binding = await bindRegistered(host, rigId);
  const target = await targetAt(binding, binding.rig.branch, await latestTip(binding, binding.rig.branch));
  const { branch, tip: commit, tree } = target;
  // The canonical may have moved since the key was read.
  const policy = target.policy.kind === "valid" ? target.policy.policy : undefined;
  updateTargetAudit(host, rigId, { everyMs: policy?.auditMs ?? null });
  if (!policy?.auditMs) return;
  const what = { target, commit, tree, policies: [policy], signal, planBuiltIns, inSlot: slots.lentTo(rigId) };
  const judgement = await slots.run(rigId, signal, () =>
    judge({ ...what, submissionId: null, purpose: "audit", size: 0 }),
  );
  if (!judgement || judgement.outcome.kind === "cancelled") return;
  const { outcome, trial } = judgement;
  if ("error" in outcome) throw outcome.error;
  const now = Date.now();
  const ended = { since: now, endedAt: now, faultedAt: null };
  if (outcome.kind !== "failed") return updateTargetAudit(host, rigId, { ...ended, failure: null });

  const checks = (outcome.failures ?? [outcome]).map(({ check }) => check);
  const upTo = (time: number) => Object.fromEntries(checks.map((check) => [check, time]));
  // Here all of them go, whatever the clock said when they were made.
  await revoke(binding, branch, upTo(Number.MAX_SAFE_INTEGER));
  const earlier = Object.entries(targetAuditOf(host, rigId)?.revoked ?? {});
  const log = trial?.runs.findLast(({ step }) => step === outcome.check)?.log ?? null;
  database(host).transaction(() => {
    updateTargetAudit(host, rigId, {
      ...ended,
      failure: { checks, commit, log },
      revoked: { ...Object.fromEntries(earlier.filter(([, at]) => isRecent(at, KEEP_VERDICTS_MS))), ...upTo(now) },
    });
    recordRedTarget(host, rigId, branch, commit, () => ({ audit: auditView(host, binding.rig) }));
  });
}
