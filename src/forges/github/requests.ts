import type { Forge, NewRequest, Request } from "../forge.ts";
import { once } from "../once.ts";
import type { Api } from "./api.ts";
import { type PullReply, sameName, toRequest, type UserReply } from "./replies.ts";

export const readPull = (api: Api, number: number): Promise<PullReply> =>
  api.call(`read request ${number}`, "GET", `pulls/${number}`);

type Event = { event: string; created_at: string; commit_id?: string | null; label?: { name: string } };

const readEvents = (api: Api, number: number): Promise<Event[]> =>
  api.list(`read the events of request ${number}`, `issues/${number}/events`);

/** Since API version 2026-03-10, only a request's events name the commit that merged it. */
export async function withMergeCommit(api: Api, pull: PullReply): Promise<Request> {
  const events = pull.merged_at ? await readEvents(api, pull.number) : [];
  return { ...toRequest(pull), mergeCommit: events.find(({ event }) => event === "merged")?.commit_id ?? null };
}

export async function listRequests(api: Api, { state, label, branch }: Parameters<Forge["listRequests"]>[0]) {
  // Without the owner, GitHub ignores `head`. It has no filter by label here.
  const head = branch && `${api.site.slug.split("/")[0]}:${branch}`;
  const replies = await api.list<PullReply>("list the requests", "pulls", {
    state,
    head,
    sort: "created",
    direction: "desc",
  });
  return replies
    .map(toRequest)
    .filter((request) => !branch || (request.branch === branch && !request.fromFork))
    .filter((request) => !label || request.labels.some((name) => sameName(name, label)));
}

export async function openRequest(api: Api, { branch, target, title, body, draft }: NewRequest): Promise<Request> {
  const find = async () => (await listRequests(api, { state: "open", branch })).find((open) => open.target === target);
  async function create() {
    const reply = await api.attempt<PullReply>("POST", "pulls", { head: branch, base: target, title, body, draft });
    const existing = !reply.ok && reply.status === 422 && (await find());
    return existing || toRequest(api.dataOf(reply, `open a request for ${branch}`));
  }
  return once(create, find);
}

export async function updateRequest(api: Api, number: number, changes: Partial<Omit<NewRequest, "branch">>) {
  const what = `update request ${number}`;
  const { title, body, target: base, draft } = changes;
  const edited = [title, body, base].some((value) => value !== undefined);
  const pull = edited
    ? await api.repeat<PullReply>(what, "PATCH", `pulls/${number}`, { title, body, base })
    : await readPull(api, number);
  if (draft === undefined || draft === (pull.draft ?? false)) return toRequest(pull);
  // REST can open a draft, but cannot change whether a request is one.
  const mutation = draft ? "convertPullRequestToDraft" : "markPullRequestReadyForReview";
  const query = `mutation($id: ID!) { ${mutation}(input: { pullRequestId: $id }) { clientMutationId } }`;
  await api.graphql(what, query, { id: pull.node_id });
  return { ...toRequest(pull), draft };
}

/** A request's events leave out plain pushes, and a commit's date is its author's claim: the branch's activity has both. */
export async function lastPush(api: Api, request: Request) {
  const source = request.fromFork ? (await readPull(api, request.number)).head.repo?.full_name : api.site.slug;
  if (!source) return undefined;
  type Push = { after: string; timestamp: string; actor: UserReply };
  const query = { ref: `refs/heads/${request.branch}`, direction: "desc", per_page: 1 };
  const reply = await api.attempt<Push[]>("GET", `/repos/${source}/activity`, query);
  if (!reply.ok && (reply.status === 403 || reply.status === 404)) return undefined;
  return api.dataOf(reply, `read the pushes to request ${request.number}`)[0];
}

export async function labelledAfterPush(api: Api, request: Request, label: string): Promise<boolean | undefined> {
  const events = await readEvents(api, request.number);
  const labelled = events.filter((item) => item.event === "labeled" && sameName(item.label?.name, label)).at(-1);
  const push = labelled && (await lastPush(api, request));
  if (!labelled || !push) return undefined;
  if (push.after !== request.head) return false;
  // Both times are whole seconds.
  const lead = Date.parse(labelled.created_at) - Date.parse(push.timestamp);
  return lead === 0 ? undefined : lead > 0;
}
