import { setTimeout as sleep } from "node:timers/promises";
import type { MergeCall, MergeResult, Request } from "../forge.ts";
import { once } from "../once.ts";
import type { Api } from "./api.ts";
import { branchPath } from "./protection.ts";
import { type PullReply, toRequest } from "./replies.ts";
import { readPull, withMergeCommit } from "./requests.ts";

/** GitHub learns of a push in the background. */
const PAUSES_MS = [200, 500, 1000, 2000, 4000, 8000];

export async function merge(api: Api, number: number, call: MergeCall): Promise<MergeResult> {
  const what = `merge request ${number}`;
  const fields = { sha: call.head, merge_method: call.style, commit_title: call.title, commit_message: call.message };
  const { base } = await readPull(api, number);
  const tip = async () => (await api.call<{ commit: { sha: string } }>(what, "GET", branchPath(base.ref))).commit.sha;
  const checkedOn = await tip();
  async function mergedBy(pull: PullReply): Promise<MergeResult | undefined> {
    if (!pull.merged_at || pull.head.sha !== call.head) return undefined;
    return { kind: "merged", commit: (await withMergeCommit(api, pull)).mergeCommit ?? (await tip()) };
  }

  async function ask(pauses: number[]): Promise<MergeResult> {
    const reply = await api.attempt<{ sha: string }>("PUT", `pulls/${number}/merge`, fields);
    if (reply.ok || ![405, 409, 422].includes(reply.status))
      return { kind: "merged", commit: api.dataOf(reply, what).sha };
    const { status, words } = reply;
    const pull = await readPull(api, number);
    const merged = await mergedBy(pull);
    if (merged) return merged;
    if (status === 409 || pull.head.sha !== call.head) return { kind: "head-moved", words };
    if (pull.mergeable_state === "behind") return { kind: "behind", words };
    const raced =
      status === 405 && pull.state === "open" && (/base branch was modified/i.test(words) || pull.mergeable === null);
    const [pause, ...rest] = pauses;
    if (!raced || !pause) return { kind: "refused", words };
    await sleep(pause);
    return again(rest);
  }

  // Onto a base that really moved, a second call would merge a tree that nobody checked.
  const again = async (pauses: number[]): Promise<MergeResult> =>
    (await tip()) === checkedOn ? ask(pauses) : { kind: "refused", words: `${base.ref} moved during the merge call` };

  return once(
    () => again(PAUSES_MS),
    async () => mergedBy(await readPull(api, number)),
  );
}

/** GitHub has no call to mark a request merged. It does so itself once the target holds the head, so never for a squash. */
export async function concludeRequest(api: Api, number: number, commit: string): Promise<Request> {
  const what = `close request ${number}`;
  let pull = await readPull(api, number);
  if (pull.state !== "open") return withMergeCommit(api, pull);
  const path = `compare/${pull.head.sha}...${commit}`;
  const { status } = await api.call<{ status: string }>(what, "GET", path, { per_page: 1 });
  for (const pause of status === "ahead" || status === "identical" ? PAUSES_MS : []) {
    await sleep(pause);
    pull = await readPull(api, number);
    if (pull.state !== "open") return withMergeCommit(api, pull);
  }
  return toRequest(await api.repeat<PullReply>(what, "PATCH", `pulls/${number}`, { state: "closed" }));
}
