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
  /** That repository's slug, where its owner lets this one's maintainers push to `branch`. */
  readonly editableFork?: string;
  readonly target: string;
  /** What merged it, where the forge says. */
  readonly mergeCommit: string | null;
}

/** How a commit's message or a comment links to a request. */
export const requestLink = (kind: ForgeKind, number: number): string => `${kind === "gitlab" ? "!" : "#"}${number}`;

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
  /**
   * `error`: no verdict. `withdrawn` is no failure, and must not fail the team's own pipeline. Nor may it meet a rule
   * that requires this status. A forge that has no such state shows it as `error`.
   */
  readonly state: "pending" | "success" | "failure" | "error" | "withdrawn";
  readonly description: string;
}

/**
 * What the forge's own rules ask of a request's head, also those that this account may bypass. Being behind the target
 * is not among them, nor the gate's own status, nor a conflict: the gate sees to those.
 */
export interface Readiness {
  /** Why its approvals do not suffice, such as "0 of 1 approvals" or a request for changes. */
  readonly unapproved: string | undefined;
  /**
   * Why it may not land until a person acts, as a clause that names the rule: "2 threads are unresolved", "it depends
   * on #7, which is open", "main has the rule X, which Slipway does not know". The request is refused or withdrawn.
   */
  readonly blocked?: string;
  /**
   * The required checks, without the gate's own. One that has not reported is pending, and so is any other rule that
   * time alone will meet. The request waits for those, and fails with one that failed.
   */
  readonly checks: readonly { readonly name: string; readonly state: "pending" | "success" | "failure" }[];
}

export const STYLES = ["merge", "squash", "rebase"] as const;
export type Style = (typeof STYLES)[number];

/** For each style that would be refused, or landed as another, a sentence that names the setting as the forge shows it. */
export type RefusedStyles = Readonly<Partial<Record<Style, string>>>;

/** Read by `init` and `doctor`, when a request is queued, and when it lands. A rule that cannot be read is `unknown`. */
export interface BranchRules {
  /**
   * What would refuse every landing by this account, as a sentence each, but for styles, signing and being up to date.
   * An empty `againstPush` says that it may push a new commit, whatever becomes of a request's approvals and checks.
   */
  readonly againstPush: readonly string[];
  readonly againstMerge: readonly string[];
  /** Rules that may refuse a landing: this account may not read them, or they depend on the change. */
  readonly unknown: readonly string[];
  /** A repository's merge buttons bind only `merge`. A rule such as linear history binds both. */
  readonly refusedStyles: { readonly push: RefusedStyles; readonly merge: RefusedStyles };
  /** A sentence that names the setting, where a commit that the gate pushes must be signed. */
  readonly needsSigning?: string;
  /** Whether each commit of a request's branch must be signed, even for a squash by the merge call. */
  readonly mergesOnlySigned?: boolean;
  /**
   * Whether a request's head must hold the target's tip, also where this account may bypass that. The gate then pushes
   * to the request's branch with git, waits for `readiness` of the new head, and lands that.
   */
  readonly needsUpToDate: boolean;
  /**
   * How a request comes to read as merged when the gate lands its own commit.
   * `told`: `concludeRequest` tells the forge, whatever the commit.
   * `ancestry`: the forge sees a push bring the request's head into the target. So before it pushes a squash or a rebase,
   * the gate moves the request's branch to that commit, and waits until `readRequest` and `headRef` show it.
   * `fast-forward`: the gate moves the branch likewise, and calls `fastForward` in place of the push.
   */
  readonly readsAsMerged: "told" | "ancestry" | "fast-forward" | "never";
  /** The setting to turn on, where a request that a push lands would read as closed without it. */
  readonly toReadAsMerged?: string;
}

export interface MergeCall {
  readonly head: string;
  readonly style: Style;
  readonly title: string;
  readonly message: string;
}

export type MergeResult =
  | { readonly kind: "merged"; readonly commit: string }
  /** `head-moved`: the pinned head is no longer the request's. `behind`: it must hold the target's tip first. */
  | { readonly kind: "head-moved" | "behind" | "refused"; readonly words: string };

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
  /** Closes it as done, since a landing said so. Safe to repeat. Does nothing where the repository has turned that off. */
  closeIssue(number: number): Promise<void>;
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
  /**
   * `movedFrom`: the author's head, which was ready when the gate moved the branch to the present one.
   * `byMerge`: it is to land by the merge call, whatever `landing` says.
   */
  readiness(request: Request, movedFrom?: string, byMerge?: boolean): Promise<Readiness>;
  /** Safe to repeat. */
  setStatus(commit: string, status: CommitStatus): Promise<void>;
  branchRules(branch: string): Promise<BranchRules>;
  /** The forge's own merge call, with the head pinned. */
  merge(number: number, call: MergeCall): Promise<MergeResult>;
  /** Moves the target to exactly `head`, and writes no commit. Only where `readsAsMerged` may be `fast-forward`. */
  fastForward?(number: number, head: string): Promise<MergeResult>;
  /** After a push landed a request as `commit`: has it read as merged, or closes it where the forge cannot. */
  concludeRequest(number: number, commit: string): Promise<Request>;
}
