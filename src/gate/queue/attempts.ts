import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import { updateTrial } from "../../store/queue/trials.ts";
import { type Candidate, membersOfCandidate } from "../candidates/candidate.ts";
import { type Judgement, judge, policiesOf } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import { nextInSequence } from "./sequence.ts";

export interface Attempt {
  readonly tree: string;
  readonly members: readonly number[];
  readonly abort: AbortController;
  trialId?: number;
  /** Not there while it runs. */
  judgement?: Judgement;
  /** Its place in the sequence, once it has a judgement. */
  ended?: number;
  /** Whether it was the target's own policy that gave the outcome. */
  failedUnderOld?: boolean;
}

const idsOf = (candidate: Candidate): number[] => membersOfCandidate(candidate).map(({ submission }) => submission.id);

/** The trials of a queue's candidates, running and ended. A failure belongs to its submission: a new one starts clean. */
export class Attempts {
  readonly #bySubmission = new Map<number, Attempt>();

  get(id: number): Attempt | undefined {
    return this.#bySubmission.get(id);
  }

  async start(target: Target, candidate: Candidate, planBuiltIns: PlanBuiltIns, onStart: () => void): Promise<void> {
    const { commit, tree, submission } = candidate;
    const members = idsOf(candidate);
    const attempt: Attempt = { tree, members, abort: new AbortController() };
    this.#bySubmission.set(submission.id, attempt);
    attempt.judgement = await judge({
      planBuiltIns,
      target,
      commit,
      tree,
      submissionId: submission.id,
      signal: attempt.abort.signal,
      purpose: "candidate",
      size: members.length,
      policies: policiesOf(candidate),
      onTrial(trialId) {
        attempt.trialId = trialId;
        updateTrial(target.binding.host, trialId, { members });
        onStart();
      },
    });
    attempt.ended = nextInSequence();
    attempt.failedUnderOld = attempt.judgement.policy === candidate.oldPolicy;
  }

  /** Forgets some attempts, and cancels those of them that still run. */
  drop(isObsolete: (attempt: Attempt, id: number) => boolean = () => true): void {
    for (const [id, attempt] of this.#bySubmission) {
      if (!isObsolete(attempt, id)) continue;
      attempt.abort.abort();
      this.#bySubmission.delete(id);
    }
  }

  /** An attempt stands for as long as its submission's candidate has the same tree, and no commits that it did not see. */
  keepFor(candidates: readonly Candidate[]): void {
    const formed = new Map(candidates.map((candidate) => [candidate.submission.id, candidate]));
    this.drop(({ tree, members }, id) => {
      const now = formed.get(id);
      return now?.tree !== tree || !idsOf(now).every((member) => members.includes(member));
    });
  }
}
