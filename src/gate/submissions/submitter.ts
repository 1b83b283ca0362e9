import type { Submission } from "../../store/queue/submissions.ts";

/** An agent that comes to the gate under a profile. */
export interface Submitter {
  readonly profile: string | null;
  readonly agent: string;
  readonly isMaintainer: boolean;
  /** Throws unless its role allows `what`. */
  readonly requireMaintainer: (what: string) => void;
}

export const submitterKey = ({ profile, agent }: Submitter): string => JSON.stringify([profile, agent]);

export function checkMayWithdraw(submitter: Submitter, submission: Submission): void {
  if (submission.submitter !== submitterKey(submitter))
    submitter.requireMaintainer(`withdraw submission ${submission.id}, which is someone else's`);
}
