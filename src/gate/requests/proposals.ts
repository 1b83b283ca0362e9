// The requests of a candidate that is about to land, as the forge has them now.
import { closingPhrases } from "../../forges/closing.ts";
import { requestLink } from "../../forges/forge.ts";
import { requireForge } from "../../forges/open.ts";
import { type Site, siteFor } from "../../forges/site.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { fetchCommit } from "../../git/remote/fetch.ts";
import { mapLimited } from "../../host/concurrency.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import { amendLineage, type BranchMove } from "../../store/queue/lineage.ts";
import { type Submission, submissionById } from "../../store/queue/submissions.ts";
import type { Target } from "../candidates/target.ts";
import type { Caption } from "../landing/commits.ts";
import { mustLandAlone, type Terms } from "./fit.ts";
import type { Proposal } from "./move-branch.ts";
import { changeOf, confirmRequests } from "./standing.ts";

const TITLE_BYTES = 1000;

export interface Proposals extends Terms {
  /** By submission. */
  readonly proposals: ReadonlyMap<number, Proposal>;
}

async function read({ binding, branch }: Target, submissions: readonly Submission[]): Promise<Proposals> {
  const forge = await requireForge(binding, "landing");
  const byMerge = submissions.some(({ lineage }) => lineage.byMerge);
  const [site, rules] = await Promise.all([siteFor(binding, branch, byMerge), forge.branchRules(branch)]);
  const proposed = submissions.filter(({ request }) => request !== null);
  const found = await mapLimited(proposed, 4, async ({ id, request: number }) => {
    const request = await forge.readRequest(number as number);
    // The candidate's copy is older than the gate's moves of the branch.
    const submission = submissionById(binding.host, id) as Submission;
    // No ref of the rig keeps the commit of such a move from `git gc`.
    const isMoved = submission.lineage.moves?.some(({ commit }) => commit === request.head);
    if (isMoved && !(await resolveCommit(binding.git, request.head)))
      await fetchCommit(binding.git, binding.remote, request.head);
    return [id, { request, submission }] as const;
  });
  return { forge, site: site as Site, rules, proposals: new Map(found) };
}

/** `overtaken` when they cannot land as this candidate. The queue then finds in the store what has become of each. */
export async function readProposals(
  target: Target,
  submissions: readonly Submission[],
): Promise<Proposals | "overtaken"> {
  const { binding } = target;
  const found = await read(target, submissions).catch(async (error: unknown) => {
    // A forge that is down holds its requests, and no other work.
    if (await confirmRequests(binding, submissions)) throw error;
  });
  if (!found) return "overtaken";
  const proposals = [...found.proposals.values()];
  if (proposals.some(({ request, submission }) => changeOf(request, submission))) {
    await confirmRequests(binding, submissions);
    return "overtaken";
  }
  const first = submissions.length > 1 && (proposals.find(({ request }) => !request.fromFork) ?? proposals[0]);
  if (!first || !(await mustLandAlone(found, first.request))) return found;
  // The rules have changed since they were queued.
  for (const { submission } of proposals) amendLineage(binding.host, submission.id, { landsAlone: true });
  return "overtaken";
}

/** The gate's move that the request is at, if it was made for this very landing. */
export const currentMove = ({ submission, request }: Proposal, onto: string, tree: string): BranchMove | undefined =>
  submission.lineage.moves?.find((move) => move.commit === request.head && move.onto === onto && move.tree === tree);

export function captionOf({ forge }: Terms, proposal: Proposal, onto: string, tree: string): Caption {
  const { number, title, body } = proposal.request;
  const [words, link] = [clip(oneLine(title.trim()), TITLE_BYTES), `(${requestLink(forge.kind, number)})`];
  const move = currentMove(proposal, onto, tree);
  return {
    title: words,
    subject: words.endsWith(link) ? words : `${words} ${link}`.trim(),
    closing: closingPhrases(body),
    update: move?.kind === "update" ? move.commit : undefined,
  };
}
