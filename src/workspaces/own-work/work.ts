import type { Submission } from "../../store/queue/submissions.ts";

/** Another item whose commits lie under some work. */
export interface Parent {
  readonly workspaceId: number;
  readonly item: string;
  /** The last of its commits that the work holds. */
  readonly head: string;
  /** Its submissions up to this number are older than that commit. Each later one holds or replaces it. */
  readonly after: number;
  /** Set when its workspace no longer had that commit. */
  readonly left?: "rewritten" | "finished";
}

/** What git's history does not say about a head. A submission keeps it, since the workspace may change or go. */
export interface Lineage {
  /** The nearest first. */
  readonly parents?: readonly Parent[];
  /** The item's submitted heads that this one came from; see `FormerHeads`. */
  readonly former?: Readonly<Record<string, "revised" | "reset">>;
  /** Commits that it holds, and that were once the target's tip. */
  readonly formerTips?: readonly string[];
  /** `land --again`. */
  readonly again?: boolean;
  /** The submission that took its place while it was being pushed. It ends if that push does not arrive. */
  readonly replacedBy?: number;
  /** For an item that landed inside another's submission, that submission. */
  readonly includedIn?: number;
}

export interface Work extends Pick<Submission, "item" | "target" | "workspaceId" | "head"> {
  /** Its submission, once it has one. */
  readonly id?: number;
  readonly lineage: Lineage;
}

export const lineageOf = ({ lineage }: Pick<Submission, "lineage">): Lineage => JSON.parse(lineage ?? "{}");

export function workOf(submission: Submission): Work {
  const { id, item, target, workspaceId, head } = submission;
  return { id, item, target, workspaceId, head, lineage: lineageOf(submission) };
}

/** What work is put on: the target's tip, or a candidate. */
export interface Ground {
  readonly commit: string;
  /** The submissions that a candidate holds, each with its own head and those of the items that it includes. */
  readonly ahead?: readonly { readonly id: number; readonly heads: readonly string[] }[];
}
