import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import { stalePaths } from "../../git/objects/merge.ts";
import { explain } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { type Move, moveSubmission, type Submission, setRegenerated } from "../../store/queue/submissions.ts";
import type { Slots } from "../queue/slots.ts";
import * as cards from "../submissions/failure.ts";
import { forRegeneration } from "../submissions/waiting.ts";
import { formCandidate, type Regenerate } from "./candidate.ts";
import { judge, policiesOf } from "./judge.ts";
import { targetAt } from "./target.ts";

async function verdictOn(
  host: Host,
  submission: Submission,
  slots: Slots,
  signal: AbortSignal,
  planBuiltIns: PlanBuiltIns,
): Promise<Move | undefined> {
  const { id, rigId } = submission;
  const binding = await bindRegistered(host, rigId);
  const target = await targetAt(binding, submission.target, await latestTip(binding, submission.target));
  const regenerate: Regenerate = async (request) => {
    moveSubmission(host, id, { state: "queued", waiting: forRegeneration(stalePaths(request.merge)) });
    const rules = await import("../../checks/regenerate/regenerate.ts");
    const result = await slots.run(rigId, signal, () => rules.regenerate(request, signal), { isLocal: true });
    if (!result) throw signal.reason;
    moveSubmission(host, id, { state: "queued" });
    return result;
  };
  const candidate = await formCandidate(target, undefined, submission, { regenerate });
  if (candidate.kind === "obstacle") {
    return candidate.move.state === "held" ? { ...candidate.move, state: "error" } : candidate.move;
  }
  const { commit, tree, regenerated } = candidate;
  setRegenerated(host, id, regenerated);
  const onTrial = (trialId: number): void => void moveSubmission(host, id, { state: "testing", trialId });
  const what = {
    target,
    commit,
    tree,
    policies: policiesOf(candidate),
    onTrial,
    planBuiltIns,
    inSlot: slots.lentTo(rigId),
  };
  const judgement = await slots.runYielding(rigId, signal, async (stop) => {
    const { fresh } = submission;
    const result = await judge({ ...what, signal: stop, submissionId: id, purpose: "candidate", size: 1, fresh });
    if (stop.aborted && !signal.aborted) moveSubmission(host, id, { state: "queued" });
    return result;
  });
  if (!judgement || judgement.outcome.kind === "cancelled") return undefined;
  const { outcome } = judgement;
  if (outcome.kind === "passed") return { state: "passed" };
  if (outcome.kind !== "failed") throw outcome.error;
  return { state: "failed", failure: cards.fitFailure(cards.stepFailed(submission, outcome)) };
}

/** Serves `slipway check`: the trial that work would get at the front of its queue. */
export async function preview(
  host: Host,
  submission: Submission,
  slots: Slots,
  signal: AbortSignal,
  planBuiltIns: PlanBuiltIns,
): Promise<void> {
  const move = await verdictOn(host, submission, slots, signal, planBuiltIns).catch(
    (error: unknown): Move | undefined =>
      signal.aborted ? undefined : { state: "error", failure: cards.fitFailure(cards.fromError(explain(error))) },
  );
  if (move) moveSubmission(host, submission.id, move);
}
