// What `propose` and `publish` share: one branch pushed under a lease, and its one open request.
import type { Forge, Request } from "../../forges/forge.ts";
import { commitsIn } from "../../git/history/log.ts";
import type { Host } from "../../host/host.ts";
import { digest } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { withLock } from "../../store/processes/locks.ts";
import { lastPush } from "../../store/repositories/pushes.ts";
import {
  LISTED_COMMITS,
  readDescription,
  summaryOf,
  titleFrom,
  type Wording,
  writeDescription,
} from "./description.ts";
import { type BranchPush, branchTaken, pushBranch } from "./push-branch.ts";

export interface Offer extends BranchPush {
  readonly forge: Forge;
  readonly issue?: number | null;
  /** The title of a new request that was given none, from the subjects of its commits. */
  title(subjects: readonly string[]): Promise<string> | string;
}

export interface RequestView extends Pick<Request, "number" | "url" | "state" | "draft"> {}

export interface Offered {
  readonly outcome: "opened" | "updated" | "unchanged";
  readonly branch: string;
  readonly target: string;
  readonly head: string;
  readonly request: RequestView;
}

export const requestView = ({ number, url, state, draft }: Request): RequestView => ({ number, url, state, draft });

/** Take it before reading the head, so that a slower run never pushes an older one. */
export const withOfferLock = <T>({ host, rig }: Binding, branch: string | null, body: () => Promise<T>): Promise<T> =>
  withLock(host, `offer-${digest([rig.id, branch]).slice(0, 2)}`, body);

export function changesTo(host: Host, request: Request, wording: Wording, summary: string, issue: Offer["issue"]) {
  const before = readDescription(request.body);
  const isOurs = before !== undefined || request.body.trim() === "";
  if (!isOurs && wording.body !== undefined)
    host.warn(`The description was edited on the forge, so it stays. Change it there: ${request.url}`);
  const given = wording.body ?? (before?.source === "given" ? before.text : undefined);
  const body = writeDescription({ source: given === undefined ? "made" : "given", text: given ?? summary }, issue);
  const title = wording.title?.trim();
  return {
    ...(title !== undefined && title !== request.title && { title }),
    ...(isOurs && digest(readDescription(body)) !== digest(before ?? null) && { body }),
    ...(wording.draft !== undefined && wording.draft !== request.draft && { draft: wording.draft }),
  };
}

/** Each step starts from what the forge has now, so a run that was cut off is completed by the next. */
export async function makeOffer(binding: Binding, offer: Offer, wording: Wording): Promise<Offered> {
  const { host, rig, git } = binding;
  const { forge, identity, branch, target, head, tip, issue } = offer;
  const [requests, account] = await Promise.all([forge.listRequests({ state: "open", branch }), forge.account()]);
  const open = requests.find((request) => request.target === target) ?? requests[0];
  if (open && open.author !== account && !lastPush(host, { rigId: rig.id, identity, branch }))
    throw branchTaken(offer, `It has the request #${open.number}, by ${open.author}.`);
  const pushed = await pushBranch(binding, offer);
  const commits = await commitsIn(git, { tip: head, not: [tip], walk: "--no-merges", limit: LISTED_COMMITS });
  const answer = (outcome: Offered["outcome"], request: Request): Offered => ({
    outcome,
    branch,
    target: request.target,
    head,
    request: requestView(request),
  });
  if (!open) {
    const title = wording.title?.trim() ?? titleFrom(await offer.title(commits.map(({ subject }) => subject)));
    const source = wording.body === undefined ? "made" : "given";
    const body = writeDescription({ source, text: wording.body ?? summaryOf(commits) }, issue);
    return answer("opened", await forge.openRequest({ branch, target, title, body, draft: wording.draft ?? false }));
  }
  if (open.target !== target) host.warn(`The request #${open.number} now aims at ${open.target}, not at ${target}.`);
  // A push can take minutes, in which someone may have edited the request.
  const request = pushed ? await forge.readRequest(open.number) : open;
  const changes = changesTo(host, request, wording, summaryOf(commits), issue);
  if (Object.keys(changes).length === 0) return answer(pushed ? "updated" : "unchanged", request);
  return answer("updated", await forge.updateRequest(request.number, changes));
}
