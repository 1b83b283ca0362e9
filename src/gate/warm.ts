import { missingCaches } from "../checks/caches/plan.ts";
import { promoteCaches } from "../checks/caches/promote.ts";
import { chooseExecutor } from "../checks/executors/choose.ts";
import { executorFor } from "../checks/executors/for-policy.ts";
import { warmPlace } from "../checks/places/places.ts";
import type { PlanBuiltIns } from "../checks/trial-types.ts";
import { loadSettings } from "../settings/settings.ts";
import { type Move, moveSubmission, type Submission } from "../store/queue/submissions.ts";
import { judge } from "./candidates/judge.ts";
import type { Target } from "./candidates/target.ts";
import type { Slots } from "./queue/slots.ts";
import * as cards from "./submissions/failure.ts";

/** Each is a whole checkout. A busier rig makes more as it needs them. */
const MOST_PLACES = 4;

/** The runner's part of `slipway warm`: places at the tip, and a trial of the tip if a cache is missing. */
export async function warmUp(
  target: Target,
  { id }: Submission,
  slots: Slots,
  signal: AbortSignal,
  planBuiltIns: PlanBuiltIns,
): Promise<Move | undefined> {
  const { binding, branch, tip, tree, policy } = target;
  const settings = await loadSettings(binding.host);
  const hasCaches = policy.kind === "valid" && policy.policy.caches.length > 0;
  const length = Math.min(settings.runs.max, MOST_PLACES);
  await Promise.all(Array.from({ length }, () => warmPlace(binding, tip, hasCaches)));
  if (!hasCaches) return { state: "passed" };
  const executor = await executorFor(await chooseExecutor(binding, settings), policy.policy);
  if (!(await missingCaches(binding, executor, policy.policy, branch, tree))) return { state: "passed" };
  const onTrial = (trialId: number): void => void moveSubmission(binding.host, id, { state: "testing", trialId });
  const what = { target, commit: tip, tree, policies: [policy.policy], signal, onTrial, planBuiltIns };
  const judgement = await slots.run(
    binding.rig.id,
    signal,
    () => judge({ ...what, submissionId: id, purpose: "warm", size: 0 }),
    { isLocal: true },
  );
  if (!judgement || judgement.outcome.kind === "cancelled") return undefined;
  const { outcome } = judgement;
  if (outcome.kind === "failed")
    return { state: "error", failure: cards.fitFailure(cards.notWarmed(target, id, outcome)) };
  if (outcome.kind !== "passed") throw outcome.error;
  await promoteCaches(binding, branch, tree);
  return { state: "passed" };
}
