import {
  Branches,
  Commits,
  ExternalStatusChecks,
  IssueNotes,
  Issues,
  MergeRequestApprovals,
  MergeRequestLabelEvents,
  MergeRequestNotes,
  MergeRequests,
  Namespaces,
  PersonalAccessTokens,
  ProjectMembers,
  ProjectPushRules,
  Projects,
  ProtectedBranches,
  Repositories,
  RepositoryFiles,
  Users,
} from "@gitbeaker/core";
import { createRequesterFn, type RequestOptions } from "@gitbeaker/requester-utils";
import { ignore } from "../../host/debug.ts";
import type { Connection } from "../connection.ts";
import { forgeError, forgeWords, unreachable } from "../errors.ts";

export const FULL_PAGES = { perPage: 100 } as const;

interface Rejection {
  readonly status: number;
  readonly words: string;
}

const rejections = new WeakMap<Error, Rejection>();

/** GitLab's own answer, if that is what the error reports. */
export const rejectionOf = (error: unknown): Rejection | undefined =>
  error instanceof Error ? rejections.get(error) : undefined;

/** The reply, or undefined if GitLab answers with one of `statuses`. */
export const unless = <T>(statuses: readonly number[], reply: Promise<T>): Promise<T | undefined> =>
  reply.catch((error: unknown) => {
    if (statuses.includes(rejectionOf(error)?.status ?? 0)) return undefined;
    throw error;
  });

/** `message` is a sentence, a list of them, or lists by field. Errors of OAuth have other names. */
function wordsOf(body: Record<string, unknown> | undefined): string {
  if (body?.error === "insufficient_scope") return 'the token lacks the scope "api"';
  const said = body?.message ?? body?.error_description ?? body?.error ?? "";
  const text = typeof said === "object" && !Array.isArray(said) ? JSON.stringify(said) : [said].flat().join("; ");
  return forgeWords(text.replace(/^\d{3} /, ""));
}

/** Such as "read merge request 7 notes". */
function describe(method: string | undefined, address: string): string {
  const path = address.replace(/^.*?\/api\/(v4\/)?(projects\/[^/]+\/?)?/, "").replace(/s\/(?=\d+\b)/g, " ");
  return `${method === "GET" ? "read" : "write to"} ${decodeURIComponent(path.replace(/[/_]/g, " ")) || "the project"}`;
}

export function createClient({ site, token, fetch }: Connection) {
  async function send(endpoint: string, { prefixUrl, searchParams, method, headers, body }: RequestOptions = {}) {
    // Some of the library's resources put the first segment in the prefix.
    const address = `${prefixUrl?.replace(/\/$/, "")}/${endpoint}`;
    const response = await fetch(`${address}${searchParams ? `?${searchParams}` : ""}`, {
      method,
      headers,
      body,
    });
    const { status } = response;
    const json = (await response.json().catch(ignore("GitLab's reply is not JSON"))) as
      | Record<string, unknown>
      | undefined;
    if (!response.ok) {
      const words = wordsOf(json);
      const error = forgeError(site, status, words, describe(method, address));
      rejections.set(error, { status, words });
      throw error;
    }
    if (json === undefined) throw unreachable(site, "did not answer as GitLab's API does");
    return { status, body: json, headers: Object.fromEntries(response.headers) };
  }

  const options = {
    host: site.url,
    requesterFn: createRequesterFn(async (_, request) => request, send),
    // The connection has the timeout and heeds rate limits.
    queryTimeout: null,
    rateLimits: {},
    // As a bearer, both an access token and a credential helper's OAuth token work.
    ...(token ? { oauthToken: token } : {}),
  };
  const api = {
    approvals: new MergeRequestApprovals(options),
    branches: new Branches(options),
    commits: new Commits(options),
    files: new RepositoryFiles(options),
    issueNotes: new IssueNotes(options),
    issues: new Issues(options),
    labelEvents: new MergeRequestLabelEvents(options),
    members: new ProjectMembers(options),
    namespaces: new Namespaces(options),
    projects: new Projects(options),
    protections: new ProtectedBranches(options),
    pushRules: new ProjectPushRules(options),
    repositories: new Repositories(options),
    requestNotes: new MergeRequestNotes(options),
    requests: new MergeRequests(options),
    statusChecks: new ExternalStatusChecks(options),
    tokens: new PersonalAccessTokens(options),
    users: new Users(options),
  };
  /** As a GET, which the connection may repeat. */
  async function graphql<T>(query: string, variables: object): Promise<{ data?: T; errors?: { message: string }[] }> {
    const searchParams = String(new URLSearchParams({ query, variables: JSON.stringify(variables) }));
    const headers: Record<string, string> = token ? { authorization: `Bearer ${token}` } : {};
    return (await send("graphql", { prefixUrl: `${site.url}/api`, method: "GET", searchParams, headers })).body;
  }
  return { api, graphql, slug: site.slug };
}

export type Client = ReturnType<typeof createClient>;
