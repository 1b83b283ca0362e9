import type { Host } from "../../host/host.ts";
import { database } from "../database/database.ts";

/** A commit that the gate has pushed to a request's branch, or was about to. */
export interface BranchMove {
  /** `update` merges the target into the branch. `landing` is the very commit that is to land. */
  readonly kind: "update" | "landing";
  readonly commit: string;
  /** The commit of the target that it was made on, and the tree that had passed. */
  readonly onto: string;
  readonly tree: string;
}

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
  /** The names that the branch of an item without a workspace has had. */
  readonly formerNames?: readonly string[];
  /** Whether `--into` named another target than the item's own. */
  readonly isAside?: boolean;
  /** Commits that it holds, and that were once the target's tip. */
  readonly formerTips?: readonly string[];
  /** The bases of its work when it was submitted. Only its diff reads them: the gate asks anew on each tip. */
  readonly bases?: readonly string[];
  /** `land --again`. */
  readonly again?: boolean;
  /** The submission whose head is a rewrite of this one. If this was being pushed then, it ends when that push fails. */
  readonly replacedBy?: number;
  /** The files that rules rebuilt in its last trial, or for its landing. */
  readonly regenerated?: readonly string[];
  /** For an item that landed inside another's submission, that submission. */
  readonly includedIn?: number;
  /** Oldest first. */
  readonly moves?: readonly BranchMove[];
  /** Its request has been brought up to date, so nothing else is to land before it. */
  readonly hasTurn?: boolean;
  /** Its forge cannot take it in a batch. */
  readonly landsAlone?: boolean;
  /** A change's request, where the target takes no push: it lands by the merge call, whatever `landing` says. */
  readonly byMerge?: boolean;
}

/** What a request's head may be while it is still the one that was submitted. */
export const headsOf = ({ head, lineage }: { head: string; lineage: Lineage }): string[] => [
  head,
  ...(lineage.moves ?? []).map(({ commit }) => commit),
];

export const amendLineage = (host: Host, id: number, fields: Lineage): void =>
  void database(host).run(
    "UPDATE submissions SET lineage = json_patch(coalesce(lineage, '{}'), ?) WHERE id = ?",
    JSON.stringify(fields),
    id,
  );
