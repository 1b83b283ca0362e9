// Work on the paths of `landing.approval` is tried alone. Once it has passed, it leaves the queue until it is approved.
import { type Candidate, membersOfCandidate } from "../candidates/candidate.ts";
import type { Judgement } from "../candidates/judge.ts";
import * as cards from "../submissions/failure.ts";
import type { QueueState } from "./state.ts";
import { endMembers, type Step } from "./step.ts";

/** A candidate's own copy of its submission may be older than the approval. */
export const isUnapproved = ({ members }: QueueState, { guarded, submission }: Candidate): boolean =>
  guarded !== undefined && !members.get(submission.id)?.submission.approval;

/** For a candidate that has passed. Returns whether any of its submissions had to be held. */
export function holdForApproval(step: Step, passed: Candidate, { trial }: Judgement): boolean {
  const unapproved = membersOfCandidate(passed).filter((member) => isUnapproved(step.state, member));
  endMembers(
    step,
    unapproved.map(({ submission, guarded = [] }) => [
      submission.id,
      { state: "held", failure: cards.fitFailure(cards.needsApproval(submission, guarded)), trialId: trial?.id },
    ]),
  );
  return unapproved.length > 0;
}
