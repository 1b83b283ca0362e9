// "Require branches to be up to date". The request then has the turn: nothing else lands while the forge checks it.
import { contains } from "../../git/history/history.ts";
import { committerOf, writeCommit } from "../../git/objects/commits.ts";
import { oneLine } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { signsLandings } from "../../settings/settings.ts";
import type { Intent } from "../../store/queue/landings.ts";
import { amendLineage, type BranchMove } from "../../store/queue/lineage.ts";
import { moveSubmission } from "../../store/queue/submissions.ts";
import type { Candidate } from "../candidates/candidate.ts";
import { policiesOf } from "../candidates/judge.ts";
import * as cards from "./cards.ts";
import type { Terms } from "./fit.ts";
import { mayRewrite, moveBranch, type Proposal } from "./move-branch.ts";
import { currentMove } from "./proposals.ts";
import { confirmRequest, withdrawal } from "./standing.ts";

export const isUpToDate = async ({ git }: Binding, proposal: Proposal, { base, tree }: Intent): Promise<boolean> =>
  proposal.request.head === proposal.submission.head
    ? contains(git, proposal.request.head, base)
    : currentMove(proposal, base, tree) !== undefined;

/** Its trailers let `propose` tell it from someone's work. */
async function writeUpdate({ git, host, config }: Binding, { submission, request }: Proposal, intent: Intent) {
  const { base, tree, target } = intent;
  const last = submission.lineage.moves?.find(({ commit, kind }) => commit === request.head && kind === "update");
  // An earlier update may hold commits that a force push has since taken off the target.
  const from = last && (await contains(git, base, last.onto)) ? last.commit : submission.head;
  const subject = oneLine(`Merge branch '${target}' into ${request.branch}`);
  const message = `${subject}\n\nSlipway-Head: ${submission.head}\nSlipway-Tested-Tree: ${tree}`;
  const signed = await signsLandings(host);
  return writeCommit(git, { tree, parents: [from, base], message, author: committerOf(config), signed });
}

/** Gives the request's branch the tested tree. It then waits for the forge's checks, may land, or is withdrawn. */
export async function updateBranch(
  binding: Binding,
  terms: Terms,
  proposal: Proposal,
  candidate: Candidate,
  intent: Intent,
): Promise<void> {
  const { submission, request } = proposal;
  if (!(await confirmRequest(binding, submission))) return;
  const needsSigning = terms.site.landing === "merge" && terms.rules.mergesOnlySigned;
  if (needsSigning && !(await signsLandings(binding.host))) {
    const why = "the forge would not merge an unsigned update, and `landing.sign` is off";
    return void moveSubmission(binding.host, submission.id, withdrawal(cards.behind(request, why, submission.label)));
  }
  // A forge may land a rebase by fast-forward, which would bring a merge commit along.
  const isReplayed = policiesOf(candidate)[0]?.style === "rebase" && (await mayRewrite(terms.forge, request));
  const made: Pick<BranchMove, "kind" | "commit"> = isReplayed
    ? { kind: "landing", commit: intent.commit }
    : { kind: "update", commit: await writeUpdate(binding, proposal, intent) };
  amendLineage(binding.host, submission.id, { hasTurn: true });
  const unmoved = await moveBranch(binding, terms, proposal, { ...made, onto: intent.base, tree: intent.tree });
  if ((await confirmRequest(binding, submission)) && unmoved)
    moveSubmission(binding.host, submission.id, withdrawal(cards.behind(request, unmoved, submission.label)));
}
