import { setTimeout as sleep } from "node:timers/promises";
import { forgeWords } from "../errors.ts";
import type { MergeCall, MergeResult, Request } from "../forge.ts";
import { once, repeatable } from "../once.ts";
import { type Api, type Reply, wordsOf } from "./api.ts";
import type { MergeForm } from "./paths.ts";
import { mayForce, readRules } from "./protection.ts";
import { readRequest } from "./requests.ts";

/** Gitea says the same of a request that it is still examining and of one that conflicts, so the wait is bounded. */
const PAUSES_MS = [200, 400, 800, 1600, 3000, 4000, 5000];
const REFUSALS = [405, 409, 422];

/** The forge's reply, or "merged" where that was lost and the request shows that the call went through. */
async function callMerge(api: Api, index: number, body: MergeForm): Promise<Reply<unknown> | "merged"> {
  const options = { ...api.at({ index }), body, parseAs: "text" as const };
  for (let attempt = 0; ; attempt++) {
    const reply = await once<Reply<unknown> | "merged">(
      () => api.client.POST("/repos/{owner}/{repo}/pulls/{index}/merge", options),
      async () => ((await readRequest(api, index)).state === "merged" ? "merged" : undefined),
    );
    const isBusy = reply !== "merged" && reply.response.status === 405 && /try again later/i.test(wordsOf(reply));
    if (!isBusy || attempt === PAUSES_MS.length) return reply;
    await sleep(PAUSES_MS[attempt]);
  }
}

export const merge = (api: Api, number: number, { head, style, title, message }: MergeCall): Promise<MergeResult> =>
  mergeBy(api, number, { Do: style, head_commit_id: head, MergeTitleField: title, MergeMessageField: message });

/** Gitea counts how far behind a request is only after it has moved the request's ref. */
export async function fastForward(api: Api, number: number, head: string): Promise<MergeResult> {
  const force_merge = mayForce(await readRules(api, (await readRequest(api, number)).target));
  for (let attempt = 0; ; attempt++) {
    const result = await mergeBy(api, number, { Do: "fast-forward-only", head_commit_id: head, force_merge });
    if (result.kind !== "behind" || attempt === PAUSES_MS.length) return result;
    await sleep(PAUSES_MS[attempt]);
  }
}

async function mergeBy(api: Api, number: number, form: MergeForm): Promise<MergeResult> {
  const head = form.head_commit_id;
  const reply = await callMerge(api, number, form);
  if (reply !== "merged" && !REFUSALS.includes(reply.response.status)) await api.take(`merge request ${number}`, reply);
  const request = await readRequest(api, number);
  const isDone = reply === "merged" || reply.response.ok || request.head === head;
  if (request.mergeCommit && isDone) return { kind: "merged", commit: request.mergeCommit };
  const words = (reply !== "merged" && forgeWords(wordsOf(reply))) || "Gitea did not merge it";
  if (request.head !== head || /head out of date/i.test(words)) return { kind: "head-moved", words };
  return { kind: /behind the base branch/i.test(words) ? "behind" : "refused", words };
}

/** Where the repository asks for it, Gitea looks for a pushed head in the background. Closing would cut that short. */
async function awaitDetection(api: Api, index: number): Promise<Request> {
  let request = await readRequest(api, index);
  if (request.state !== "open") return request;
  const repository = await api.take("read the repository", api.client.GET("/repos/{owner}/{repo}", api.at({})));
  for (const pause of repository.autodetect_manual_merge ? PAUSES_MS : []) {
    await sleep(pause);
    request = await readRequest(api, index);
    if (request.state !== "open") break;
  }
  return request;
}

/** Gitea takes a push as a merge only where the repository allows manual merges. */
export async function concludeRequest(api: Api, index: number, commit: string): Promise<Request> {
  const before = await readRequest(api, index);
  if (before.state !== "open") return before;
  await callMerge(api, index, { Do: "manually-merged", MergeCommitID: commit });
  const after = await awaitDetection(api, index);
  if (after.state !== "open") return after;
  const options = { ...api.at({ index }), body: { state: "closed" as const } };
  const close = () => api.client.PATCH("/repos/{owner}/{repo}/pulls/{index}", options);
  await api.take(`close request ${index}`, repeatable(close));
  return readRequest(api, index);
}
