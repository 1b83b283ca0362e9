// All text that a forge returns is untrusted.

export type ForgeKind = "gitea" | "gitlab" | "github";

export interface Issue {
  readonly number: number;
  readonly title: string;
  readonly body: string;
  readonly state: "open" | "closed";
  readonly author: string;
  readonly labels: readonly string[];
  readonly url: string;
}

/** A merge request, or a pull request. */
export interface Request extends Omit<Issue, "state"> {
  readonly state: "open" | "merged" | "closed";
  readonly draft: boolean;
  readonly head: string;
  readonly branch: string;
  /** Whether `branch` lives in another repository. */
  readonly fromFork: boolean;
  readonly target: string;
  /** What merged it, where the forge says. */
  readonly mergeCommit: string | null;
}

export interface Thread {
  readonly kind: "issue" | "request";
  readonly number: number;
}

export interface Comment {
  readonly id: number;
  readonly author: string;
  readonly body: string;
  readonly createdAt: string;
}

export interface NewRequest {
  readonly branch: string;
  readonly target: string;
  readonly title: string;
  readonly body: string;
  readonly draft: boolean;
}

/** The name of the gate's commit status. */
export const STATUS_NAME = "slipway";

export interface CommitStatus {
  readonly state: "pending" | "success" | "failure" | "error";
  readonly description: string;
}

/** What the forge's own rules ask of a request's head. */
export interface Readiness {
  /** Why its approvals do not suffice, such as "0 of 1 approvals" or a request for changes. */
  readonly unapproved: string | undefined;
  /** The required checks, without the gate's own. One that has not reported is pending. */
  readonly checks: readonly { readonly name: string; readonly state: "pending" | "success" | "failure" }[];
}

/** What would refuse a landing by this account, as a sentence each. Empty when nothing would. */
export interface BranchRules {
  readonly againstPush: readonly string[];
  readonly againstMerge: readonly string[];
  /** Rules that this account may not read. */
  readonly unknown: readonly string[];
  /** The setting to turn on, where a request that a push lands would read as closed without it. */
  readonly toReadAsMerged?: string;
}

export interface MergeCall {
  readonly head: string;
  readonly style: "merge" | "squash" | "rebase";
  readonly title: string;
  readonly message: string;
}

export type MergeResult =
  | { readonly kind: "merged"; readonly commit: string }
  /** `head-moved`: the pinned head is no longer the request's. */
  | { readonly kind: "head-moved" | "refused"; readonly words: string };

/** What tells a repository that Slipway created from any other. */
export interface Ownership {
  /** Its description, which proves it until `id` is recorded. */
  readonly mark: string;
  readonly id: number | null;
}

/**
 * One repository on one forge. Lists are complete. Every call retries rate limits and 5xx replies a bounded number of
 * times, and no retry makes a second request or comment. A forge that stays down throws the fault `forge_unreachable`;
 * a missing issue or request the refusal `forge_not_found`; a missing or weak token the refusal `forge_denied`.
 */
export interface Forge {
  readonly kind: ForgeKind;
  readonly slug: string;
  /** The user name of the token's account. */
  account(): Promise<string>;
  /** Private and empty. Gives its id, also when repeated; someone else's in its place is the refusal `slug_taken`. */
  createRepository(ownership: Ownership): Promise<number>;
  /** Safe to repeat. Someone else's stays. */
  deleteRepository(ownership: Ownership): Promise<"deleted" | "foreign">;
  /** Without requests. Newest first. */
  listIssues(filter: { state: "open" | "closed" | "all"; label?: string }): Promise<Issue[]>;
  readIssue(number: number): Promise<Issue>;
  /** What people wrote, oldest first. */
  listComments(thread: Thread): Promise<Comment[]>;
  addComment(thread: Thread, body: string): Promise<Comment>;
  editComment(thread: Thread, id: number, body: string): Promise<void>;
  /** Newest first. `branch` matches only this repository's own. */
  listRequests(filter: { state: "open" | "all"; label?: string; branch?: string }): Promise<Request[]>;
  readRequest(number: number): Promise<Request>;
  /** Gives the open request of that branch and target, if there is one already. */
  openRequest(request: NewRequest): Promise<Request>;
  updateRequest(number: number, changes: Partial<Omit<NewRequest, "branch">>): Promise<Request>;
  removeLabel(number: number, label: string): Promise<void>;
  /** Whether the label was put on after the last push to the request. `undefined` when the forge cannot tell. */
  labelledAfterPush(request: Request, label: string): Promise<boolean | undefined>;
  /** The ref of the canonical that holds a request's head, also for one from a fork. */
  headRef(number: number): string;
  readiness(request: Request): Promise<Readiness>;
  /** Safe to repeat. */
  setStatus(commit: string, status: CommitStatus): Promise<void>;
  branchRules(branch: string): Promise<BranchRules>;
  /** The forge's own merge call, with the head pinned. */
  merge(number: number, call: MergeCall): Promise<MergeResult>;
  /** After a push landed a request as `commit`: has it read as merged, or closes it where the forge cannot. */
  concludeRequest(number: number, commit: string): Promise<Request>;
}
