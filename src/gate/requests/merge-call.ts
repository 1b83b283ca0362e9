// Landing by the forge's own merge call. It pins the head but never the base, so the result is compared afterwards.
import { setTimeout as sleep } from "node:timers/promises";
import { misfitsOf } from "../../forges/fit.ts";
import type { Forge, MergeCall, MergeResult } from "../../forges/forge.ts";
import { commitsIn } from "../../git/history/log.ts";
import { mergeCommits } from "../../git/objects/merge.ts";
import { errorCode, explain } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { askTip } from "../../rigs/canonical.ts";
import { dropLanding, type Intent, intendLanding } from "../../store/queue/landings.ts";
import { moveSubmission } from "../../store/queue/submissions.ts";
import type { Candidate } from "../candidates/candidate.ts";
import { policiesOf } from "../candidates/judge.ts";
import type { LandingResult } from "../landing/complete.ts";
import { reportPass } from "../reports/pass.ts";
import { fromError } from "../submissions/failure.ts";
import * as cards from "./cards.ts";
import { PAUSES_MS } from "./move-branch.ts";
import type { Proposals } from "./proposals.ts";
import { recordMerge, settleMergeCall } from "./settle-merge-call.ts";
import { confirmRequest, withdrawal } from "./standing.ts";
import { isUpToDate, updateBranch } from "./update-branch.ts";

const OVERTAKEN: LandingResult = { kind: "overtaken" };

/** The forge is given the words of the commit that a push would have landed. */
async function callFor(
  { git }: Binding,
  candidate: Candidate,
  { commit, base }: Intent,
  head: string,
): Promise<MergeCall> {
  const [written] = await commitsIn(git, { tip: commit, not: [base], walk: "--first-parent", limit: 1 });
  const [title = "", ...body] = (written?.message ?? "").split("\n");
  const style = policiesOf(candidate)[0]?.style ?? "merge";
  return { head, style, title, message: body.join("\n").trim() };
}

/** The forge merges the head by git's history alone, which must not bring in what the gate left out. */
async function mergesAlike({ git, host }: Binding, candidate: Candidate, { base }: Intent): Promise<boolean> {
  const { own, tree, regenerated, byKey } = candidate;
  if (own.purged.length + regenerated.length + byKey.length > 0) return false;
  if (own.isPlain) return true;
  const merge = await mergeCommits(git, { ours: base, theirs: own.head, scratch: host.paths.scratch });
  return merge.kind === "clean" && !merge.byKey?.length && merge.tree === tree;
}

/** A forge may call a head behind for a moment after its update. */
async function merge(forge: Forge, number: number, call: MergeCall, isCurrent: boolean): Promise<MergeResult> {
  let result = await forge.merge(number, call);
  for (const pause of isCurrent ? PAUSES_MS : []) {
    if (result.kind !== "behind") break;
    await sleep(pause);
    result = await forge.merge(number, call);
  }
  return result;
}

export async function landByMergeCall(
  binding: Binding,
  candidate: Candidate,
  intent: Intent,
  found: Proposals | undefined,
): Promise<LandingResult> {
  const { host } = binding;
  const { submission, tree, policy } = candidate;
  const { id, request, head, label, item, workspaceId, target: branch } = submission;
  // The setting has changed since this batch was formed, or since the submission was queued.
  if (candidate.parent) return OVERTAKEN;
  const proposal = found?.proposals.get(id);
  if (request === null || !found || !proposal)
    return { kind: "refused", failure: fromError(cards.needsRequest(item, workspaceId !== null)) };
  if (!(await mergesAlike(binding, candidate, intent)))
    return { kind: "refused", failure: fromError(cards.needsRestack(item, request)) };
  const call = await callFor(binding, candidate, intent, proposal.request.head);
  const [misfit] = misfitsOf(found.rules, { landing: "merge", style: call.style, signs: false });
  if (misfit) return { kind: "refused", failure: fromError(misfit) };
  const update = () => updateBranch(binding, found, proposal, candidate, intent).then(() => OVERTAKEN);
  const isCurrent = await isUpToDate(binding, proposal, intent);
  // What the gate pushed for another tip is not known to merge to the tested tree.
  if (!isCurrent && (found.rules.needsUpToDate || call.head !== head)) return update();
  await reportPass(binding, [submission]);
  if (!(await confirmRequest(binding, submission))) return OVERTAKEN;
  if ((await askTip(binding, branch)) !== intent.base) return OVERTAKEN;
  const landing = intendLanding(host, { ...intent, request });
  if (!landing) return OVERTAKEN;
  const result = await merge(found.forge, request, call, isCurrent).catch(
    (error: unknown): MergeResult | { kind: "lost"; error: unknown } =>
      errorCode(error) === "forge_denied"
        ? { kind: "refused", words: explain(error).message }
        : { kind: "lost", error },
  );
  // A refusal may be the answer to a repeat of a call that did arrive.
  const merged =
    result.kind === "merged"
      ? await recordMerge(binding, landing, result.commit)
      : await settleMergeCall(binding, landing, request);
  if (merged?.isAsTested) return { kind: "landed", target: { binding, branch, tip: merged.commit, tree, policy } };
  if (merged || result.kind === "merged") return OVERTAKEN;
  if (result.kind === "lost") throw result.error;
  dropLanding(host, landing.id);
  if (result.kind === "head-moved") moveSubmission(host, id, withdrawal(cards.pushedTo(request, head, label)));
  if (result.kind === "head-moved" || (await askTip(binding, branch)) !== intent.base) return OVERTAKEN;
  if (result.kind === "behind" && !isCurrent) return update();
  return { kind: "refused", failure: fromError(cards.mergeRefused(request, result.words, label)) };
}
