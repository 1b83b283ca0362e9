import { missingCaches } from "../../checks/caches/plan.ts";
import { promoteCaches } from "../../checks/caches/promote.ts";
import { chooseExecutor } from "../../checks/executors/choose.ts";
import { executorFor } from "../../checks/executors/for-policy.ts";
import { warmPlace } from "../../checks/places/places.ts";
import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { loadSettings } from "../../settings/settings.ts";
import type { Failure } from "../../store/queue/submissions.ts";
import { updateWarmUp, type WarmUp } from "../../store/queue/warm-ups.ts";
import { judge } from "../candidates/judge.ts";
import { targetAt } from "../candidates/target.ts";
import type { Slots } from "../queue/slots.ts";
import * as cards from "../submissions/failure.ts";

/** Each is a whole checkout. A busier rig makes more as it needs them. */
const MOST_PLACES = 4;

/** Readies places at the tip, and tries the tip if a cache is missing. `null` when all went well. */
async function warmTip(
  host: Host,
  { id, rigId }: WarmUp,
  slots: Slots,
  signal: AbortSignal,
  planBuiltIns: PlanBuiltIns,
): Promise<Failure | null> {
  const binding = await bindRegistered(host, rigId);
  const target = await targetAt(binding, binding.rig.branch, await latestTip(binding, binding.rig.branch));
  const { branch, tip, tree, policy } = target;
  const settings = await loadSettings(host);
  const hasCaches = policy.kind === "valid" && policy.policy.caches.length > 0;
  const length = Math.min(settings.runs.max, MOST_PLACES);
  await Promise.all(Array.from({ length }, () => warmPlace(binding, tip, hasCaches)));
  if (!hasCaches) return null;
  const executor = await executorFor(await chooseExecutor(binding, settings), policy.policy);
  if (!(await missingCaches(binding, executor, policy.policy, branch, tree))) return null;
  const onTrial = (trialId: number): void => updateWarmUp(host, id, { trialId });
  const what = { target, commit: tip, tree, policies: [policy.policy], onTrial, planBuiltIns };
  const judgement = await slots.runYielding(
    binding.rig.id,
    signal,
    (stop) => judge({ ...what, signal: stop, submissionId: null, purpose: "warm", size: 0 }),
    { isLocal: true },
  );
  if (!judgement || judgement.outcome.kind === "cancelled") return null;
  const { outcome, trial } = judgement;
  if (outcome.kind === "failed")
    return cards.notWarmed(target, trial?.runs.findLast(({ step }) => step === outcome.check)?.log, outcome);
  if (outcome.kind !== "passed") throw outcome.error;
  await promoteCaches(binding, branch, tree);
  return null;
}

/** The runner's part of `slipway warm`. One that is cut off stays open for the next runner. */
export async function runWarmUp(
  host: Host,
  warmUp: WarmUp,
  slots: Slots,
  signal: AbortSignal,
  planBuiltIns: PlanBuiltIns,
): Promise<void> {
  const failure = await warmTip(host, warmUp, slots, signal, planBuiltIns).catch((error: unknown) =>
    cards.fromError(explain(error)),
  );
  if (!signal.aborted)
    updateWarmUp(host, warmUp.id, { failure: failure && cards.fitFailure(failure), endedAt: Date.now() });
}
