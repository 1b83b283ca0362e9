// One call that shows many requests at once. It only says which are worth reading: nothing lands on its word.
import { ignore } from "../host/debug.ts";
import type { Connection } from "./connection.ts";
import type { Readiness } from "./forge.ts";

export interface Glance {
  readonly head: string;
  readonly isOpen: boolean;
  readonly updatedAt: string;
  /** All of the head's, required or not. */
  readonly checks: Readiness["checks"];
  /** GitLab's first obstacle to a merge. It tells the end of a wait for something other than a job. */
  readonly mergeStatus?: string;
}

type State = Glance["checks"][number]["state"];
type Nodes<T> = { nodes: T[] };
type Found = [number, Glance][];

const AT_ONCE = 50;

const STATES: Readonly<Record<string, State>> = {
  SUCCESS: "success",
  NEUTRAL: "success",
  SKIPPED: "success",
  ...Object.fromEntries(
    [
      "FAILURE",
      "FAILED",
      "ERROR",
      "CANCELED",
      "CANCELLED",
      "TIMED_OUT",
      "ACTION_REQUIRED",
      "STARTUP_FAILURE",
      "STALE",
    ].map((word) => [word, "failure"]),
  ),
};
const toCheck = ({ name, word }: { name: string; word: string | null }) => ({
  name,
  state: STATES[word ?? ""] ?? "pending",
});

async function ask<T>({ token, fetch }: Connection, url: string, query: string, variables: object): Promise<T> {
  const headers = { authorization: `Bearer ${token}`, "content-type": "application/json", "user-agent": "slipway" };
  const response = await fetch(url, { method: "POST", headers, body: JSON.stringify({ query, variables }) });
  const { data, errors } = (await response.json()) as { data?: T; errors?: { message: string }[] };
  // Part of an answer would hide checks, as from a token that may not read them.
  if (!data || errors?.length) throw new Error(errors?.[0]?.message ?? `The forge answered ${response.status}.`);
  return data;
}

const PULL = `fragment Pull on PullRequest {
  number state updatedAt headRefOid
  commits(last: 1) { nodes { commit { statusCheckRollup { contexts(first: 100) { nodes {
    ... on CheckRun { name conclusion }
    ... on StatusContext { context state }
  } } } } } }
}`;

interface Pull {
  number: number;
  state: string;
  updatedAt: string;
  headRefOid: string;
  commits: Nodes<{ commit: { statusCheckRollup: { contexts: Nodes<Context> } | null } }>;
}
type Context = { name: string; conclusion: string | null } | { context: string; state: string };

/** 50 requests cost one point. */
async function onGitHub(connection: Connection, numbers: readonly number[]): Promise<Found> {
  const { url, slug } = connection.site;
  const [owner, name] = slug.split("/");
  const fields = numbers.map((number) => `n${number}: pullRequest(number: ${number}) { ...Pull }`).join(" ");
  const { repository } = await ask<{ repository: Record<string, Pull> }>(
    connection,
    url === "https://github.com" ? "https://api.github.com/graphql" : `${url}/api/graphql`,
    `query Glance($owner: String!, $name: String!) { repository(owner: $owner, name: $name) { ${fields} } } ${PULL}`,
    { owner, name },
  );
  return Object.values(repository).map(({ number, state, updatedAt, headRefOid: head, commits }) => {
    const checks = (commits.nodes[0]?.commit.statusCheckRollup?.contexts.nodes ?? []).map((one) =>
      toCheck("name" in one ? { name: one.name, word: one.conclusion } : { name: one.context, word: one.state }),
    );
    return [number, { head, isOpen: state === "OPEN", updatedAt, checks }];
  });
}

// Two pipelines, since the newest may be one that a status made.
const MERGE_REQUESTS = `query Glance($path: ID!, $iids: [String!]) {
  project(fullPath: $path) { mergeRequests(iids: $iids, first: ${AT_ONCE}) { nodes {
    iid state updatedAt diffHeadSha detailedMergeStatus
    pipelines(first: 2) { nodes { jobs(retried: false, first: 100) { nodes { name word: status } } } }
  } } }
}`;

interface MergeRequest {
  iid: string;
  state: string;
  updatedAt: string;
  diffHeadSha: string;
  detailedMergeStatus: string | null;
  pipelines: Nodes<{ jobs: Nodes<{ name: string; word: string }> | null }> | null;
}

async function onGitLab(connection: Connection, numbers: readonly number[]): Promise<Found> {
  const { url, slug } = connection.site;
  type Answer = { project: { mergeRequests: Nodes<MergeRequest> } };
  const variables = { path: slug, iids: numbers.map(String) };
  const { project } = await ask<Answer>(connection, `${url}/api/graphql`, MERGE_REQUESTS, variables);
  return project.mergeRequests.nodes.map((request) => {
    const { iid, state, updatedAt, diffHeadSha: head, detailedMergeStatus, pipelines } = request;
    const oldestFirst = (pipelines?.nodes ?? []).flatMap(({ jobs }) => jobs?.nodes ?? []).reverse();
    const checks = [...new Map(oldestFirst.map((job) => [job.name, toCheck(job)])).values()];
    return [
      Number(iid),
      { head, isOpen: state === "opened", updatedAt, checks, mergeStatus: detailedMergeStatus ?? undefined },
    ];
  });
}

/** Leaves out what the forge does not show. Gitea has no such call, and GitHub's needs a token. */
export async function glanceAt(connection: Connection, numbers: readonly number[]): Promise<Map<number, Glance>> {
  const glance = { github: onGitHub, gitlab: onGitLab, gitea: undefined }[connection.site.kind];
  const found: Found = [];
  for (let at = 0; glance && connection.token && at < numbers.length; at += AT_ONCE) {
    const some = glance(connection, numbers.slice(at, at + AT_ONCE));
    found.push(...(await some.catch(ignore<Found>("these requests are read one by one", []))));
  }
  return new Map(found);
}
