import type { Comment, Issue, Request } from "../forge.ts";

/** `null` for an account that was deleted. */
export type UserReply = { login: string; type?: string } | null;

export interface IssueReply {
  number: number;
  title: string;
  body?: string | null;
  state: string;
  user: UserReply;
  labels: (string | { name?: string })[];
  html_url: string;
  pull_request?: object;
}

export interface PullReply extends IssueReply {
  node_id: string;
  draft?: boolean;
  merged_at: string | null;
  /** `null` while GitHub works it out. Not in lists. */
  mergeable?: boolean | null;
  mergeable_state?: string;
  maintainer_can_modify?: boolean;
  stack?: { base: { ref: string } } | null;
  /** `repo` is `null` once a fork is deleted. */
  head: { sha: string; ref: string; repo: { id: number; full_name: string } | null };
  base: { ref: string; repo: { id: number } };
}

export interface CommentReply {
  id: number;
  user: UserReply;
  body?: string;
  created_at: string;
}

const loginOf = (user: UserReply): string => user?.login ?? "ghost";

/** GitHub ignores the letter case of labels and account names. */
export const sameName = (one: string | undefined, other: string): boolean => one?.toLowerCase() === other.toLowerCase();

export const toIssue = (reply: IssueReply): Issue => ({
  number: reply.number,
  title: reply.title,
  body: reply.body ?? "",
  state: reply.state === "open" ? "open" : "closed",
  author: loginOf(reply.user),
  labels: reply.labels.flatMap((label) => (typeof label === "string" ? label : (label.name ?? []))),
  url: reply.html_url,
});

export const toRequest = (reply: PullReply): Request => ({
  ...toIssue(reply),
  ...(reply.merged_at && { state: "merged" }),
  draft: reply.draft ?? false,
  head: reply.head.sha,
  branch: reply.head.ref,
  fromFork: reply.head.repo?.id !== reply.base.repo.id,
  ...(reply.maintainer_can_modify &&
    reply.head.repo?.id !== reply.base.repo.id && { editableFork: reply.head.repo?.full_name }),
  target: reply.base.ref,
  mergeCommit: null,
});

export const toComment = (reply: CommentReply): Comment => ({
  id: reply.id,
  author: loginOf(reply.user),
  body: reply.body ?? "",
  createdAt: reply.created_at,
});
