import { SECOND } from "../../host/values/duration.ts";
import type { Forge, Request } from "../forge.ts";
import { once, repeatable } from "../once.ts";
import { type Api, newestFirst } from "./api.ts";
import { searchIssues, toIssue } from "./issues.ts";
import type { Pull } from "./paths.ts";

/** Gitea has no flag for a draft, only these prefixes of the title. */
const DRAFT = /^(WIP:|\[WIP\])\s*/i;

const titled = (title: string, draft: boolean): string => (draft && !DRAFT.test(title) ? `WIP: ${title}` : title);

const toRequest = (pull: Pull): Request => ({
  ...toIssue(pull),
  title: pull.title.replace(DRAFT, ""),
  state: pull.merged ? "merged" : pull.state,
  draft: pull.draft ?? DRAFT.test(pull.title),
  head: pull.head.sha,
  branch: pull.head.label,
  fromFork: pull.head.repo_id !== pull.base.repo_id,
  ...(pull.head.repo_id !== pull.base.repo_id &&
    pull.allow_maintainer_edit && { editableFork: pull.head.repo?.full_name }),
  target: pull.base.label,
  mergeCommit: (pull.merged && pull.merge_commit_sha) || null,
});

const readPull = ({ client, at, take, whole }: Api, index: number): Promise<Pull> =>
  whole(() => take(`read request ${index}`, client.GET("/repos/{owner}/{repo}/pulls/{index}", at({ index }))));

/** `merged` and `state` come from two rows, so a request that is merged during the call can read as merely closed. */
export async function readRequest(api: Api, number: number): Promise<Request> {
  const request = toRequest(await readPull(api, number));
  return request.state === "closed" ? toRequest(await readPull(api, number)) : request;
}

async function listRequests(api: Api, filter: Parameters<Forge["listRequests"]>[0]): Promise<Request[]> {
  const { client, at, all, whole } = api;
  const { state, label, branch } = filter;
  const list = (labels?: number): Promise<Pull[]> =>
    all("list requests", (page) =>
      client.GET("/repos/{owner}/{repo}/pulls", { params: { ...at({}).params, query: { ...page, state, labels } } }),
    );
  const pulls = label === undefined ? await whole(list) : [];
  if (label !== undefined) {
    // Only the list of issues takes a label's name. A repository's label and its owner's may share one.
    const labels = (await searchIssues(api, "pulls", filter)).flatMap((issue) => issue.labels ?? []);
    // A request that Gitea fails to describe must not hide the others. The next poll has it.
    for (const id of new Set(labels.filter(({ name }) => name === label).map(({ id }) => id)))
      pulls.push(...(await list(id)).filter((pull) => pull?.labels?.some((one) => one.id === id)));
  }
  const requests = newestFirst(pulls.map(toRequest));
  return requests.filter((request) => branch === undefined || (request.branch === branch && !request.fromFork));
}

async function labelledAfterPush(api: Api, { number, head }: Request, label: string): Promise<boolean | undefined> {
  const { params } = api.at({ index: number });
  const events = await api.all(`read the history of request ${number}`, (query) =>
    api.client.GET("/repos/{owner}/{repo}/issues/{index}/timeline", { params: { ...params, query } }),
  );
  const labelled = events.findLast(
    (event) => event.type === "label" && event.label?.name === label && event.body === "1",
  );
  const pushes = events.filter(({ type }) => type === "pull_push");
  const pushed = pushes.at(-1);
  if (!labelled || !pushed) return undefined;
  // Gitea records a push a moment after the head has moved.
  if (!pushed.body.includes(head)) return false;
  // A request that is opened with a label gets the label first, and then its commits as a push.
  const cameTogether = pushes.length === 1 && Date.parse(pushed.created_at) - Date.parse(labelled.created_at) <= SECOND;
  return labelled.id > pushed.id || cameTogether;
}

type RequestCalls = Pick<
  Forge,
  "listRequests" | "readRequest" | "openRequest" | "updateRequest" | "removeLabel" | "labelledAfterPush" | "headRef"
>;

export function requestCalls(api: Api): RequestCalls {
  const { client, at, take } = api;
  return {
    listRequests: (filter) => listRequests(api, filter),
    readRequest: (number) => readRequest(api, number),
    labelledAfterPush: (request, label) => labelledAfterPush(api, request, label),
    headRef: (number) => `refs/pull/${number}/head`,

    openRequest({ branch, target, title, body, draft }) {
      const find = async (): Promise<Request | undefined> =>
        (await listRequests(api, { state: "open", branch })).find((request) => request.target === target);
      const form = { head: branch, base: target, title: titled(title, draft), body };
      return once(async () => {
        const reply = await client.POST("/repos/{owner}/{repo}/pulls", { ...at({}), body: form });
        const existing = reply.response.status === 409 || reply.data === null ? await find() : undefined;
        return existing ?? toRequest(await take(`open a request for ${branch}`, reply));
      }, find);
    },

    async updateRequest(index, changes) {
      const current = await readRequest(api, index);
      const isRetitled = changes.title !== undefined || changes.draft !== undefined;
      const title = isRetitled ? titled(changes.title ?? current.title, changes.draft ?? current.draft) : undefined;
      const options = { ...at({ index }), body: { title, body: changes.body, base: changes.target } };
      await repeatable(() =>
        take(`update request ${index}`, client.PATCH("/repos/{owner}/{repo}/pulls/{index}", options)),
      );
      return readRequest(api, index);
    },

    async removeLabel(index, label) {
      const labels = (await readPull(api, index)).labels ?? [];
      for (const { id } of labels.filter(({ name }) => name === label)) {
        const remove = () => client.DELETE("/repos/{owner}/{repo}/issues/{index}/labels/{id}", at({ index, id }));
        await take(`take the label off request ${index}`, repeatable(remove));
      }
    },
  };
}
