import type { Comment, Forge, Issue, Thread } from "../forge.ts";
import { once, repeatable } from "../once.ts";
import { type Api, newestFirst } from "./api.ts";
import type { GiteaComment, GiteaIssue } from "./paths.ts";

export const toIssue = (issue: GiteaIssue): Issue => ({
  number: issue.number,
  title: issue.title,
  body: issue.body,
  state: issue.state,
  author: issue.user?.login ?? "",
  labels: (issue.labels ?? []).map(({ name }) => name),
  url: issue.html_url,
});

const toComment = ({ id, user, body, created_at }: GiteaComment): Comment => ({
  id,
  author: user?.login ?? "",
  body,
  createdAt: created_at,
});

export async function searchIssues(
  { client, at, all }: Api,
  type: "issues" | "pulls",
  { state, label }: { state: string; label?: string },
): Promise<GiteaIssue[]> {
  // Gitea splits the filter at commas, and ignores a label that does not exist.
  const labels = label?.includes(",") ? undefined : label;
  const found = await all(`list ${type === "pulls" ? "requests" : type}`, (page) =>
    client.GET("/repos/{owner}/{repo}/issues", {
      params: { ...at({}).params, query: { ...page, state, type, labels } },
    }),
  );
  return newestFirst(found).filter((issue) => label === undefined || issue.labels?.some(({ name }) => name === label));
}

type IssueCalls = Pick<
  Forge,
  "account" | "listIssues" | "readIssue" | "closeIssue" | "listComments" | "addComment" | "editComment"
>;

export function issueCalls(api: Api): IssueCalls {
  const { client, at, take } = api;
  const account = async (): Promise<string> => (await take("read the token's account", client.GET("/user"))).login;

  /** Gitea does not page this list. */
  async function listComments({ kind, number }: Thread): Promise<Comment[]> {
    const call = client.GET("/repos/{owner}/{repo}/issues/{index}/comments", at({ index: number }));
    return (await take(`read the comments of ${kind} ${number}`, call)).map(toComment);
  }

  return {
    account,
    listComments,
    listIssues: async (filter) => (await searchIssues(api, "issues", filter)).map(toIssue),

    async readIssue(index) {
      const issue = await take(
        `read issue ${index}`,
        client.GET("/repos/{owner}/{repo}/issues/{index}", at({ index })),
      );
      if (!issue.pull_request) return toIssue(issue);
      return take(`read issue ${index}`, { response: new Response(null, { status: 404 }), error: "that is a request" });
    },

    async closeIssue(index) {
      const options = { ...at({ index }), body: { state: "closed" as const } };
      const reply = await repeatable(() => client.PATCH("/repos/{owner}/{repo}/issues/{index}", options));
      // Gitea itself leaves open an issue that depends on an open one, and may just have closed this one.
      if (reply.response.status !== 412) await take(`close issue ${index}`, reply);
    },

    async addComment(thread, body) {
      // An earlier comment with the same words must not pass for this one.
      const earlier = new Set((await listComments(thread)).map(({ id }) => id));
      const options = { ...at({ index: thread.number }), body: { body } };
      const what = `comment on ${thread.kind} ${thread.number}`;
      return once(
        async () => toComment(await take(what, client.POST("/repos/{owner}/{repo}/issues/{index}/comments", options))),
        async () => {
          const [author, comments] = await Promise.all([account(), listComments(thread)]);
          return comments.find(
            (one) => !earlier.has(one.id) && one.author === author && one.body.trim() === body.trim(),
          );
        },
      );
    },

    async editComment(_thread, id, body) {
      const options = { ...at({ id }), body: { body } };
      await repeatable(() =>
        take(`edit comment ${id}`, client.PATCH("/repos/{owner}/{repo}/issues/comments/{id}", options)),
      );
    },
  };
}
