// What a person has decided about a submission.
import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";
import { tellQueue } from "./messages.ts";
import {
  type Approval,
  awaitsApproval,
  includedIn,
  moveSubmission,
  type Priority,
  type Submission,
  submissionById,
} from "./submissions.ts";

function decide(host: Host, { id, rigId, target }: Submission, fields: Partial<Submission>): void {
  database(host).update<Submission>("submissions", id, fields);
  tellQueue(host, rigId, target, { kind: "look", submissionId: id });
}

export const setPriority = (host: Host, submission: Submission, priority: Priority): void =>
  decide(host, submission, { priority });

/** Inside a transaction that has read `submission`. */
export function recordApproval(host: Host, submission: Submission, approval: Approval): void {
  decide(host, submission, { approval });
  if (awaitsApproval(submission)) moveSubmission(host, submission.id, { state: "queued" });
}

/** For a submission that has landed. If it is a revert, what it took out now points back at it. */
export function linkRevert(host: Host, id: number): void {
  const reverted = submissionById(host, submissionById(host, id)?.reverts ?? 0);
  for (const each of reverted ? [reverted, ...includedIn(host, reverted)] : [])
    database(host).update<Submission>("submissions", each.id, { revertedBy: id });
}

/** For a submission that has landed. Its item's earlier heads are in it, which their queue finds once they are back. */
export function releaseEarlierHeads(host: Host, id: number): void {
  const held = database(host).all<Submission>(
    `SELECT s.* FROM submissions AS landed JOIN submissions AS s INDEXED BY submissionsByItem
     ON s.rigId = landed.rigId AND s.item = landed.item AND s.target = landed.target
     WHERE landed.id = ? AND s.id < landed.id AND s.state = 'held'`,
    id,
  );
  for (const earlier of held.filter(awaitsApproval)) moveSubmission(host, earlier.id, { state: "queued" });
}
