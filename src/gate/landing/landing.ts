import { existsSync } from "node:fs";
import { join } from "node:path";
import { SIGN_HINT } from "../../forges/fit.ts";
import { siteFor } from "../../forges/site.ts";
import { uploadLfsObjects } from "../../git/remote/lfs.ts";
import { pushAsGate } from "../../git/remote/push.ts";
import { STALLED } from "../../git/remote/transfer.ts";
import { ignore } from "../../host/debug.ts";
import { errorCode, explain, fault } from "../../host/errors.ts";
import { bindRegistered } from "../../rigs/bind-registered.ts";
import type { Binding } from "../../rigs/binding.ts";
import { UNREACHABLE } from "../../rigs/canonical.ts";
import * as landings from "../../store/queue/landings.ts";
import type { TrialRecord } from "../../store/queue/trials.ts";
import { type Candidate, membersOfCandidate } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import { reportPass } from "../reports/pass.ts";
import { mustBeUpToDate } from "../requests/fit.ts";
import { landByMergeCall } from "../requests/merge-call.ts";
import { captionOf, currentMove, type Proposals, readProposals } from "../requests/proposals.ts";
import { fastForward, moveToLanding } from "../requests/read-as-merged.ts";
import { confirmRequests } from "../requests/standing.ts";
import { isUpToDate, updateBranch } from "../requests/update-branch.ts";
import * as cards from "../submissions/failure.ts";
import { adoptsPolicy, writeLandingCommits } from "./commits.ts";
import { completeLanding, follow, type LandingResult } from "./complete.ts";
import { reconcile } from "./reconcile.ts";

/** How the forges refuse a commit for its signature. Not every account can read that rule beforehand. */
const UNSIGNED = /unverified commit|verified signatures|must be signed/i;
const UNSIGNED_HINT = `${SIGN_HINT} With the style "merge", the authors must sign theirs too. Then land again.`;

export interface Pass extends Judgement {
  readonly outcome: { readonly kind: "passed" };
  readonly trial: TrialRecord;
}

export const isPass = (judgement: Judgement | undefined): judgement is Pass =>
  judgement?.outcome.kind === "passed" && judgement.trial !== undefined;

/** A rig without a store has nothing to upload, which spares most landings a search of the tree. */
async function uploadLargeFiles({ git, gitDir, remote, config }: Binding, commit: string): Promise<void> {
  const hasStore = config.has("lfs.storage") || existsSync(join(gitDir, "lfs", "objects"));
  if (hasStore) await uploadLfsObjects(git, remote, commit);
}

/** An upload may fail for one submission's sake, so it holds the queue only when it stalled or the canonical is away too. */
async function afterFailedUpload(binding: Binding, { branch, tip }: Target, error: unknown): Promise<LandingResult> {
  if (errorCode(error) === STALLED) throw error;
  if ((await reconcile(binding, branch)) !== tip) return { kind: "overtaken" };
  return { kind: "refused", failure: cards.uploadFailed(explain(error).message) };
}

/** A request that is at this landing's commit already keeps it, and with it the forge's checks. */
async function membersFor(target: Target, candidate: Candidate, trial: TrialRecord, found: Proposals | undefined) {
  const members = await writeLandingCommits(target, candidate, trial, (id, onto, tree) => {
    const proposal = found?.proposals.get(id);
    return found && proposal && captionOf(found, proposal, onto, tree);
  });
  const proposal = candidate.parent ? undefined : found?.proposals.get(candidate.submission.id);
  const move = proposal && currentMove(proposal, target.tip, candidate.tree);
  return move?.kind === "landing" ? members.map((member) => ({ ...member, commit: move.commit })) : members;
}

/** Moves the target from the tip that a candidate was formed on to that candidate's tree. */
export async function land(target: Target, candidate: Candidate, { trial }: Pass): Promise<LandingResult> {
  if (trial.tree !== candidate.tree) throw new Error("Only the tree that passed may land.");
  const { branch, tip: base } = target;
  const { host, rig } = target.binding;
  const submissions = membersOfCandidate(candidate).map(({ submission }) => submission);
  const found = submissions.some(({ request }) => request !== null)
    ? await readProposals(target, submissions)
    : undefined;
  if (found === "overtaken") return { kind: found };
  const [binding, members] = await Promise.all([
    bindRegistered(host, rig.id),
    membersFor(target, candidate, trial, found),
  ]);
  const { commit } = members.at(-1) as landings.Member;
  const intent: landings.Intent = {
    rigId: rig.id,
    target: branch,
    base,
    commit,
    tree: candidate.tree,
    trialId: trial.id,
    members,
    request: null,
    adoptedPolicy: adoptsPolicy(target, candidate),
  };
  const site = found?.site ?? (await siteFor(binding, branch));
  if (site?.landing === "merge") return landByMergeCall(binding, candidate, intent, found);
  try {
    await uploadLargeFiles(binding, commit);
  } catch (error) {
    return afterFailedUpload(binding, target, error);
  }
  const alone = candidate.parent ? undefined : found?.proposals.get(candidate.submission.id);
  if (found && alone && !(await isUpToDate(binding, alone, intent)) && (await mustBeUpToDate(found, alone.request))) {
    await updateBranch(binding, found, alone, candidate, intent);
    return { kind: "overtaken" };
  }
  if (site) await reportPass(binding, submissions, commit);
  if (!(await confirmRequests(binding, submissions))) return { kind: "overtaken" };
  const forwarded = found && (await moveToLanding(binding, found, intent));
  const landing = landings.intendLanding(host, intent);
  if (!landing) return { kind: "overtaken" };
  const pushIt = () => pushAsGate(binding.git, { remote: binding.remote, branch, from: base, to: commit });
  const pushing =
    found && forwarded ? fastForward(binding, found, forwarded, intent).then((push) => push ?? pushIt()) : pushIt();
  const hasLanded = pushing.then(({ kind }) => kind === "pushed").catch(ignore("the landing reports the push", false));
  const following = follow(binding, branch, commit, hasLanded);
  const push = await pushing;
  if (push.kind === "pushed") {
    await completeLanding(binding, landing, following);
    return { kind: "landed", target: { binding, branch, tip: commit, tree: candidate.tree, policy: candidate.policy } };
  }
  if (push.kind !== "unknown") landings.dropLanding(host, landing.id);
  // A race that is lost on the server also reads as a refusal, so the tip decides.
  if ((await reconcile(binding, branch)) !== base) return { kind: "overtaken" };
  const isTransient = /cannot lock ref|failed to (lock|update ref)|unpacker error/.test(push.words);
  if (push.kind === "refused" && !isTransient) {
    const failure = cards.pushRefused(branch, push.words, site !== undefined);
    return { kind: "refused", failure: UNSIGNED.test(push.words) ? { ...failure, hint: UNSIGNED_HINT } : failure };
  }
  const message = `The push to ${rig.url} did not go through: ${push.words}`;
  throw fault(UNREACHABLE, message, "Check the network, and that your git credentials may push there.");
}
