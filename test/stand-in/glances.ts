// What GraphQL shows of a request's checks.
import { createHash } from "node:crypto";
import { mergeStatus } from "../gitlab/merging.ts";

/** A time that changes whenever the request does. */
const updatedAt = (...parts) =>
  new Date(createHash("md5").update(JSON.stringify(parts)).digest().readUInt32BE() * 1000).toISOString();

/** More fields of GitHub's PullRequest. A token without scopes is fine-grained, and may not read check runs. */
export function gitHubGlance(state, { number, title, labels, pull, state: openness }, grant) {
  function contexts() {
    const runs = state.runs.filter(({ head_sha }) => head_sha === pull.head);
    if (runs.length > 0 && !grant.scopes) throw new Error("Resource not accessible by personal access token");
    const statuses = state.statuses.filter(({ sha }) => sha === pull.head).reverse();
    const latest = [...new Map(statuses.map((status) => [status.context, status.state]))];
    const nodes = [
      ...latest.map(([context, word]) => ({ __typename: "StatusContext", context, state: word.toUpperCase() })),
      ...runs.map(({ name, conclusion }) => ({ __typename: "CheckRun", name, conclusion: conclusion?.toUpperCase() })),
    ];
    return nodes.length > 0 ? { contexts: { nodes } } : null;
  }
  return {
    number,
    state: pull.mergedAt ? "MERGED" : openness.toUpperCase(),
    updatedAt: () => updatedAt(title, labels, pull),
    headRefOid: pull.head,
    commits: { nodes: [{ commit: { statusCheckRollup: contexts } }] },
  };
}

/** GitLab's answer to the query `Glance`, which it does not parse. */
export function gitLabGlance(project, { iids }) {
  const jobsOf = (pipeline) =>
    project.jobsOf(pipeline).map(({ name, status }) => ({ name, word: status.toUpperCase() }));
  const nodes = project.requests
    .filter(({ iid }) => iids.includes(String(iid)))
    .map((request) => ({
      iid: String(request.iid),
      state: request.state,
      updatedAt: updatedAt(request.title, request.labels, request.target_branch, request.approvers, request.notes),
      diffHeadSha: request.sha,
      detailedMergeStatus: mergeStatus(project, request).toUpperCase(),
      pipelines: {
        nodes: project
          .pipelinesOf(request)
          .slice(0, 2)
          .map((pipeline) => ({ jobs: { nodes: jobsOf(pipeline).reverse() } })),
      },
    }));
  return { data: { project: { mergeRequests: { nodes } } } };
}
