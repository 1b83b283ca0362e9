import type { Connection } from "../connection.ts";
import { forgeError } from "../errors.ts";
import { type Forge, STATUS_NAME, type Thread } from "../forge.ts";
import { once, repeatable } from "../once.ts";
import { ownedRepository } from "../repositories.ts";
import { createApi, readAccount } from "./api.ts";
import { branchRules } from "./branch-rules.ts";
import { concludeRequest, merge } from "./merge.ts";
import { readiness } from "./readiness.ts";
import { type CommentReply, type IssueReply, sameName, toComment, toIssue } from "./replies.ts";
import { repositoryCalls } from "./repository.ts";
import { labelledAfterPush, listRequests, openRequest, readPull, updateRequest, withMergeCommit } from "./requests.ts";

/** GitHub refuses a status whose description is over 140 characters, or holds one of four bytes. */
function fitted(description: string): string {
  const text = description.replace(/[\u{10000}-\u{10ffff}]/gu, "\ufffd");
  return text.length > 140 ? `${text.slice(0, 139)}…` : text;
}

export function createGitHub(connection: Connection): Forge {
  const { site } = connection;
  const api = createApi(connection);
  const account = () => readAccount(api);

  async function listComments({ kind, number }: Thread) {
    return (await api.list<CommentReply>(`read the comments of ${kind} ${number}`, `issues/${number}/comments`)).map(
      toComment,
    );
  }

  return {
    kind: "github",
    slug: site.slug,
    account,
    ...ownedRepository(site, { account, ...repositoryCalls(api) }),
    async listIssues({ state, label }) {
      // The filter splits at commas.
      const query = { state, labels: label?.includes(",") ? undefined : label, sort: "created", direction: "desc" };
      return (await api.list<IssueReply>("list the issues", "issues", query))
        .filter((reply) => !reply.pull_request)
        .map(toIssue)
        .filter((issue) => !label || issue.labels.some((name) => sameName(name, label)));
    },
    async readIssue(number) {
      const what = `read issue ${number}`;
      const reply = await api.call<IssueReply>(what, "GET", `issues/${number}`);
      if (reply.pull_request) throw forgeError(site, 404, `${number} is a pull request`, what);
      return toIssue(reply);
    },
    async closeIssue(number) {
      const what = `close issue ${number}`;
      const { state, pull_request } = await api.call<IssueReply>(what, "GET", `issues/${number}`);
      // The same call would close a request, or change why an issue was closed.
      if (state === "open" && !pull_request)
        await api.repeat(what, "PATCH", `issues/${number}`, { state: "closed", state_reason: "completed" });
    },
    listComments,
    async addComment(thread, body) {
      const what = `comment on ${thread.kind} ${thread.number}`;
      const earlier = new Set((await listComments(thread)).map(({ id }) => id));
      return once(
        async () => toComment(await api.call(what, "POST", `issues/${thread.number}/comments`, { body })),
        async () =>
          (await listComments(thread)).find(({ id, body: text }) => !earlier.has(id) && text.trim() === body.trim()),
      );
    },
    async editComment(_thread, id, body) {
      await api.repeat(`edit comment ${id}`, "PATCH", `issues/comments/${id}`, { body });
    },
    listRequests: (filter) => listRequests(api, filter),
    readRequest: async (number) => withMergeCommit(api, await readPull(api, number)),
    openRequest: (request) => openRequest(api, request),
    updateRequest: (number, changes) => updateRequest(api, number, changes),
    async removeLabel(number, label) {
      async function remove() {
        const reply = await api.attempt("DELETE", `issues/${number}/labels/${encodeURIComponent(label)}`);
        if (reply.ok || !/label does not exist/i.test(reply.words)) api.dataOf(reply, `unlabel request ${number}`);
      }
      await repeatable(remove);
    },
    labelledAfterPush: (request, label) => labelledAfterPush(api, request, label),
    headRef: (number) => `refs/pull/${number}/head`,
    readiness: (request, movedFrom, byMerge) =>
      readiness(api, request, movedFrom !== undefined, byMerge ? "merge" : site.landing),
    async setStatus(commit, { state, description }) {
      const fields = {
        state: state === "withdrawn" ? "error" : state,
        context: STATUS_NAME,
        description: fitted(description),
      };
      await api.repeat(`set the status of ${commit}`, "POST", `statuses/${commit}`, fields);
    },
    branchRules: (branch) => branchRules(api, branch),
    merge: (number, call) => merge(api, number, call),
    concludeRequest: (number, commit) => concludeRequest(api, number, commit),
  };
}
