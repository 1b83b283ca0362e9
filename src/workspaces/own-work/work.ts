import type { Host } from "../../host/host.ts";
import type { Lineage } from "../../store/queue/lineage.ts";
import { type Submission, submissionById } from "../../store/queue/submissions.ts";

export interface Work extends Pick<Submission, "item" | "target" | "workspaceId" | "head"> {
  /** Its submission, once it has one. */
  readonly id?: number;
  readonly lineage: Lineage;
}

export function workOf(submission: Submission): Work {
  const { id, item, target, workspaceId, head } = submission;
  return { id, item, target, workspaceId, head, lineage: submission.lineage };
}

/** What work is put on: the target's tip, or a candidate. */
export interface Ground {
  readonly commit: string;
  /** The submissions that a candidate holds, each with its own head and those of the items that it includes. */
  readonly ahead?: readonly { readonly id: number; readonly heads: readonly string[] }[];
}

export const aheadIn = (host: Host, { ahead = [] }: Ground): Submission[] =>
  ahead.flatMap(({ id }) => submissionById(host, id) ?? []);

export const namesOf = ({ item, lineage }: Pick<Work, "item" | "lineage">): string[] => [
  ...new Set([item, ...(lineage.formerNames ?? [])]),
];
