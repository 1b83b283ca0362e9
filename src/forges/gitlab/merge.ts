import { setTimeout as sleep } from "node:timers/promises";
import type { ExpandedMergeRequestSchema } from "@gitbeaker/core";
import type { MergeCall, MergeResult, Request } from "../forge.ts";
import { once, repeatable } from "../once.ts";
import { type Client, rejectionOf, unless } from "./client.ts";
import { toRequest } from "./replies.ts";

type Reply = ExpandedMergeRequestSchema;

const PAUSES_MS = [100, 400, 1000, 2000, 4000, 8000, 15_000];
// The pipeline takes a moment to notice that the gate's status has passed.
const UNSETTLED = ["unchecked", "checking", "preparing", "approvals_syncing", "ci_still_running"];

/** GitLab works out a request's state in the background. Gives the last reading if `settled` never holds. */
async function readUntil({ api, slug }: Client, number: number, settled: (reply: Reply) => boolean): Promise<Reply> {
  let reply = await api.requests.show(slug, number);
  for (const pause of PAUSES_MS) {
    if (settled(reply)) break;
    await sleep(pause);
    reply = await api.requests.show(slug, number);
  }
  return reply;
}

/** A fast-forward has neither a merge commit nor a squashed one. */
const merged = (reply: Reply): MergeResult => ({ kind: "merged", commit: toRequest(reply).mergeCommit ?? reply.sha });

export async function merge(client: Client, number: number, call: MergeCall): Promise<MergeResult> {
  const { api, slug } = client;
  const readWhenReady = () =>
    readUntil(client, number, (reply) => reply.state !== "locked" && !UNSETTLED.includes(reply.detailed_merge_status));
  const done = (reply: Reply) => reply.state === "merged" && reply.sha === call.head;
  const before = await readWhenReady();
  if (done(before)) return merged(before);
  if (before.sha !== call.head) return { kind: "head-moved", words: `its head is now ${before.sha}` };

  const squash = call.style === "squash";
  // The merge call ignores `squash: false`: it goes by the request's own checkbox, which the settings may overrule.
  const tick = () =>
    once<Reply>(
      () => api.requests.edit(slug, number, { squash }),
      () => api.requests.show(slug, number).then((reply) => (reply.squash === squash ? reply : undefined)),
    );
  const asked = before.squash === squash ? before : await tick();
  if (asked.squash_on_merge === !squash) {
    const rule = `"Squash commits when merging" is "${squash ? "Do not allow" : "Require"}" for ${before.target_branch}`;
    return { kind: "refused", words: `${rule}, but the style is "${call.style}"` };
  }

  const message = `${call.title}\n\n${call.message}`.trim();
  const options = {
    sha: call.head,
    squash,
    mergeCommitMessage: message,
    squashCommitMessage: message,
    // The gate deletes it, with a lease.
    shouldRemoveSourceBranch: false,
  };
  try {
    const after = await once(
      () => api.requests.accept(slug, number, options),
      () => readWhenReady().then((reply) => (done(reply) ? reply : undefined)),
    );
    return done(after) ? merged(after) : { kind: "refused", words: after.merge_error ?? "GitLab did not merge it" };
  } catch (error) {
    const rejection = rejectionOf(error);
    if (rejection?.status === 409) return { kind: "head-moved", words: rejection.words };
    // The token has just read the request, so 401 is about the right to merge.
    if (rejection?.status === 401)
      return { kind: "refused", words: `this account may not merge into ${before.target_branch}` };
    if (!rejection || ![400, 405, 406, 422].includes(rejection.status)) throw error;
    const now = await api.requests.show(slug, number);
    if (done(now)) return merged(now);
    const status: string = now.detailed_merge_status;
    if (status === "need_rebase") return { kind: "behind", words: `it is behind ${now.target_branch}` };
    // An earlier call's error stays on the request. Only 422 says that this one got as far as merging.
    const cause = (rejection.status === 422 && now.merge_error) || status;
    return { kind: "refused", words: `${rejection.words} (${cause})` };
  }
}

/** GitLab marks a request as merged once its head is in the target, and has no call to do so after a squash. */
export async function concludeRequest(client: Client, number: number, commit: string): Promise<Request> {
  const { api, slug } = client;
  const request = toRequest(await api.requests.show(slug, number));
  if (request.state !== "open") return request;
  const base = await unless([404], api.repositories.mergeBase(slug, [request.head, commit]));
  if (base?.id === request.head)
    return toRequest(await readUntil(client, number, (reply) => toRequest(reply).state !== "open"));
  return toRequest(await repeatable(() => api.requests.edit(slug, number, { stateEvent: "close" })));
}
