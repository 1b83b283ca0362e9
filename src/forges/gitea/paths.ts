// The part of Gitea's API that the adapter uses, in the shape that openapi-fetch reads.

export interface User {
  login: string;
}

export interface Label {
  id: number;
  name: string;
}

export interface GiteaIssue {
  number: number;
  title: string;
  body: string;
  state: "open" | "closed";
  user: User | null;
  labels: Label[] | null;
  html_url: string;
  pull_request?: object | null;
}

interface Side {
  /** The branch's name. `ref` stops being that once the branch is deleted. */
  label: string;
  sha: string;
  repo_id: number;
  repo: { full_name: string } | null;
}

export interface Pull extends GiteaIssue {
  draft?: boolean;
  allow_maintainer_edit: boolean;
  merged: boolean;
  merge_commit_sha: string | null;
  head: Side;
  base: Side;
}

export interface GiteaComment {
  id: number;
  user: User | null;
  body: string;
  created_at: string;
}

export interface TimelineEvent extends GiteaComment {
  type: string;
  label: Label | null;
}

export interface Review {
  user: User | null;
  state: string;
  official: boolean;
  dismissed: boolean;
  stale: boolean;
}

export interface Status {
  id: number;
  context: string;
  status: string;
}

export interface Branch {
  protected: boolean;
  required_approvals: number;
  enable_status_check: boolean;
  status_check_contexts: string[] | null;
  user_can_push: boolean;
  user_can_merge: boolean;
  /** Empty for all but the repository's administrators. */
  effective_branch_protection_name: string;
}

/** Forgejo's name for `block_admin_merge_override`. */
interface ForgejoProtection {
  apply_to_admins?: boolean;
}

export interface Protection extends ForgejoProtection {
  require_signed_commits: boolean;
  protected_file_patterns: string;
  block_on_outdated_branch: boolean;
  block_on_rejected_reviews: boolean;
  block_on_official_review_requests: boolean;
  ignore_stale_approvals: boolean;
  block_admin_merge_override?: boolean;
}

export interface Repository {
  id: number;
  description: string;
  archived: boolean;
  permissions: { push: boolean };
  allow_merge_commits: boolean;
  allow_squash_merge: boolean;
  allow_rebase: boolean;
  /** Older versions report none of these three. */
  allow_fast_forward_only_merge?: boolean;
  allow_manual_merge?: boolean;
  autodetect_manual_merge?: boolean;
}

export interface Page {
  page: number;
  limit: number;
}

export interface MergeForm {
  Do: "merge" | "rebase" | "squash" | "fast-forward-only" | "manually-merged";
  head_commit_id?: string;
  MergeTitleField?: string;
  MergeMessageField?: string;
  MergeCommitID?: string;
  force_merge?: boolean;
}

interface PullForm {
  title?: string;
  body?: string;
  base?: string;
}

type Json<Body> = { content: { "application/json": Body } };
type InRepository<Path> = { owner: string; repo: string } & Path;
type Read<Reply, Path = object, Query = never> = {
  parameters: { path: InRepository<Path>; query?: Query };
  responses: { 200: Json<Reply> };
};
type Write<Body, Reply, Path = object> = Read<Reply, Path> & { requestBody: Json<Body> };
type Create = {
  requestBody: Json<{ name: string; description: string; private: boolean; default_branch: string }>;
  responses: { 201: Json<Repository> };
};
type Numbered = { index: number };
type IssueQuery = Page & { state: string; type: "issues" | "pulls"; labels?: string };

export interface Paths {
  "/user": { get: { responses: { 200: Json<User> } } };
  "/repos/{owner}/{repo}": { get: Read<Repository>; delete: Read<unknown> };
  "/user/repos": { post: Create };
  "/orgs/{org}/repos": { post: Create & { parameters: { path: { org: string } } } };
  "/repos/{owner}/{repo}/issues": { get: Read<GiteaIssue[], object, IssueQuery> };
  "/repos/{owner}/{repo}/issues/{index}": {
    get: Read<GiteaIssue, Numbered>;
    patch: Write<{ state: "closed" }, GiteaIssue, Numbered>;
  };
  "/repos/{owner}/{repo}/issues/{index}/dependencies": { get: Read<GiteaIssue[], Numbered, Page> };
  "/repos/{owner}/{repo}/issues/{index}/comments": {
    get: Read<GiteaComment[], Numbered>;
    post: Write<{ body: string }, GiteaComment, Numbered>;
  };
  "/repos/{owner}/{repo}/issues/comments/{id}": { patch: Write<{ body: string }, GiteaComment, { id: number }> };
  "/repos/{owner}/{repo}/issues/{index}/labels/{id}": { delete: Read<unknown, Numbered & { id: number }> };
  "/repos/{owner}/{repo}/issues/{index}/timeline": { get: Read<TimelineEvent[], Numbered, Page> };
  "/repos/{owner}/{repo}/pulls": {
    get: Read<Pull[], object, Page & { state: string; labels?: number }>;
    post: Write<PullForm & { head: string }, Pull>;
  };
  "/repos/{owner}/{repo}/pulls/{index}": {
    get: Read<Pull, Numbered>;
    patch: Write<PullForm & { state?: "closed" }, Pull, Numbered>;
  };
  "/repos/{owner}/{repo}/pulls/{index}/merge": { post: Write<MergeForm, unknown, Numbered> };
  "/repos/{owner}/{repo}/pulls/{index}/reviews": { get: Read<Review[], Numbered, Page> };
  "/repos/{owner}/{repo}/git/commits/{sha}": { get: Read<{ sha: string }, { sha: string }> };
  "/repos/{owner}/{repo}/statuses/{sha}": {
    get: Read<Status[], { sha: string }, Page>;
    post: Write<{ state: string; context: string; description: string }, Status, { sha: string }>;
  };
  "/repos/{owner}/{repo}/branches/{branch}": { get: Read<Branch, { branch: string }> };
  "/repos/{owner}/{repo}/branch_protections/{name}": { get: Read<Protection, { name: string }> };
}
