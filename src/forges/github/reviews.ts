// Approvals and review threads.
import type { Readiness, Request } from "../forge.ts";
import type { Api } from "./api.ts";
import { has, type Protection, parametersOf, type Rule } from "./protection.ts";
import { sameName, type UserReply } from "./replies.ts";
import { lastPush } from "./requests.ts";

type ReviewReply = { user: UserReply; state: string; commit_id: string | null };
export type Review = ReviewReply & { login: string };

/**
 * Each reviewer's last word. Anyone may review a public repository, but only those who may write count. With `movedTo`,
 * so do the approvals that the gate's own push of that head has dismissed.
 */
export async function readReviews(api: Api, number: number, movedTo?: string): Promise<Review[]> {
  const what = `read the reviews of request ${number}`;
  const last = new Map<string, ReviewReply>();
  for (const review of await api.list<ReviewReply>(what, `pulls/${number}/reviews`)) {
    if (review.user && review.state !== "COMMENTED" && review.state !== "PENDING") last.set(review.user.login, review);
  }
  const counted: Review[] = [];
  for (const [login, review] of last) {
    const isRestored = review.state === "DISMISSED" && movedTo !== undefined && review.commit_id !== movedTo;
    if (review.state === "DISMISSED" && !isRestored) continue;
    const path = `collaborators/${encodeURIComponent(login)}/permission`;
    const reply = await api.attempt<{ permission: string }>("GET", path);
    if (!reply.ok && reply.status === 404) continue;
    if (["admin", "write"].includes(api.dataOf(reply, what).permission))
      counted.push({ ...review, login, ...(isRestored && { state: "APPROVED" }) });
  }
  return counted;
}

export function whyTooFew(reviews: readonly Review[], rules: readonly Rule[]): string | undefined {
  const objecting = reviews.filter(({ state }) => state !== "APPROVED").map(({ login }) => login);
  if (objecting.length > 0) return `${objecting.join(", ")} asked for changes`;
  const counts = parametersOf(rules, "pull_request").map((rule) => rule.required_approving_review_count ?? 0);
  const needed = Math.max(0, ...counts);
  return reviews.length < needed ? `${reviews.length} of ${needed} approvals` : undefined;
}

const DECISION = `query($owner: String!, $name: String!, $number: Int!, $after: String) {
  repository(owner: $owner, name: $name) { pullRequest(number: $number) {
    reviewDecision
    reviewRequests(first: 100) { nodes { asCodeOwner } }
    reviewThreads(first: 100, after: $after) { nodes { isResolved } pageInfo { hasNextPage endCursor } }
  } }
}`;

interface Decision {
  reviewDecision: string | null;
  reviewRequests: { nodes: { asCodeOwner: boolean }[] } | null;
  reviewThreads: { nodes: { isResolved: boolean }[]; pageInfo: { hasNextPage: boolean; endCursor: string } };
}

async function readDecision(api: Api, number: number, after?: string): Promise<Decision & { unresolved: number }> {
  const what = `read the reviews of request ${number}`;
  const { pullRequest } = await api.query<{ pullRequest: Decision }>(what, DECISION, { number, after });
  const { nodes, pageInfo } = pullRequest.reviewThreads;
  const later = pageInfo.hasNextPage ? (await readDecision(api, number, pageInfo.endCursor)).unresolved : 0;
  return { ...pullRequest, unresolved: nodes.filter(({ isResolved }) => !isResolved).length + later };
}

/** What only GraphQL knows: code owners, threads, and GitHub's decision under rules that this account may not read. */
export async function judgeReviews(
  api: Api,
  request: Request,
  approvals: readonly Review[],
  { rules, classic }: Protection,
  wasApproved: boolean,
): Promise<Pick<Readiness, "unapproved" | "blocked">> {
  const asked = parametersOf(rules, "pull_request");
  const mustResolve =
    has(rules, "required_conversation_resolution") || asked.some((rule) => rule.required_review_thread_resolution);
  if (asked.length === 0 && !mustResolve && classic !== "hidden") return { unapproved: undefined };
  const { reviewDecision, reviewRequests, unresolved } = await readDecision(api, request.number);

  async function whyUnapproved(): Promise<string | undefined> {
    if (wasApproved || reviewDecision === "APPROVED") return undefined;
    // GitHub gives no decision where a rule asks for no number of approvals.
    if (asked.some((rule) => rule.require_code_owner_review) && reviewRequests?.nodes.some((one) => one.asCodeOwner))
      return "a code owner's approval is missing";
    if (asked.some((rule) => rule.require_last_push_approval)) {
      const pusher = (await lastPush(api, request))?.actor?.login ?? request.author;
      if (!approvals.some(({ commit_id, login }) => commit_id === request.head && !sameName(login, pusher)))
        return "the last push needs the approval of someone who did not make it";
    }
    return reviewDecision ? "a required approval is missing" : undefined;
  }
  const threads = unresolved === 1 ? "1 review thread is" : `${unresolved} review threads are`;
  return {
    unapproved: await whyUnapproved(),
    ...(mustResolve && unresolved > 0 && { blocked: `${threads} unresolved` }),
  };
}
