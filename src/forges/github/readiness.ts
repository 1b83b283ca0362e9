import { shortSha } from "../../host/values/text.ts";
import type { Readiness, Request } from "../forge.ts";
import type { Api } from "./api.ts";
import { requiredDeployments, requiredWorkflows, statusChecks } from "./checks.ts";
import { codeScanning } from "./code-scanning.ts";
import { has, parametersOf, readProtection, rulesBeyondRest } from "./protection.ts";
import type { PullReply } from "./replies.ts";
import { readPull } from "./requests.ts";
import { judgeReviews, readReviews, whyTooFew } from "./reviews.ts";
import { binds, bypassesUnread, stops, UNREAD, type Way } from "./rule-types.ts";

/** An upper request of a stack is judged by the rules of the stack's base, but would land on the branch below it. */
function whyStacked(landing: Way, { stack, base }: PullReply): string | undefined {
  if (!stack) return undefined;
  if (landing === "merge")
    return "it is part of a stack, which GitHub's merge call does not take: merge the stack on GitHub, or unstack it";
  if (stack.base.ref === base.ref) return undefined;
  return `it is stacked on ${base.ref}: land the requests below it first, until it aims at ${stack.base.ref}`;
}

/** GitHub looks at every commit of a request, even for a squash that it would sign itself. */
async function whyUnsigned(api: Api, { number, head, target }: Request): Promise<string | undefined> {
  type Commit = { sha: string; commit: { verification?: { verified: boolean } } };
  // A request's own list ends at 250 commits.
  const path = `compare/${encodeURIComponent(target)}...${head}`;
  const commits = await api.list<Commit>(`read the commits of request ${number}`, path, {}, "commits");
  const unsigned = commits.find(({ commit }) => !commit.verification?.verified);
  return unsigned && `${target} requires signed commits, and ${shortSha(unsigned.sha)} has no verified signature`;
}

/** GitHub's own verdict on a request is the same whatever the account may bypass. */
async function byGitHub(api: Api, { number, head, target }: Request, found: Readiness): Promise<Readiness> {
  if (found.unapproved || found.blocked || found.checks.some(({ state }) => state !== "success")) return found;
  const { mergeable_state: state = "unknown", head: judged } = await readPull(api, number);
  if (state === "unknown" || judged.sha !== head)
    return { ...found, checks: [...found.checks, { name: "merge status", state: "pending" }] };
  if (["clean", "unstable", "has_hooks"].includes(state)) return found;
  return { ...found, blocked: `GitHub calls it "${state}", and ${target} ${UNREAD}` };
}

export async function readiness(api: Api, request: Request, wasMoved: boolean, landing: Way): Promise<Readiness> {
  const { number, head, target } = request;
  const [protection, pull] = await Promise.all([readProtection(api, target), readPull(api, number)]);
  const [stop] = stops(protection, landing);
  const blocked = whyStacked(landing, pull) ?? (stop && `${target} ${stop}`);
  if (blocked) return { unapproved: undefined, blocked, checks: [] };
  // The gate's move adds only what a push would land anyway, so it costs no approval where that push needs none.
  const mayPush =
    landing === "push" && !protection.rules.some((rule) => rule.type === "pull_request" && binds(rule, landing));
  const asked = wasMoved && mayPush ? parametersOf(protection.rules, "pull_request") : [];
  const dismisses = asked.some((rule) => rule.dismiss_stale_reviews_on_push);
  const wasApproved = dismisses || asked.some((rule) => rule.require_last_push_approval);
  const [reviews, ...lists] = await Promise.all([
    readReviews(api, number, dismisses ? head : undefined),
    statusChecks(api, head, pull, protection),
    requiredWorkflows(api, head, protection),
    requiredDeployments(api, head, protection.rules),
    codeScanning(api, request, protection.rules),
  ]);
  const checks = lists.flat();
  const unapproved = whyTooFew(reviews, protection.rules);
  // GraphQL always counts against the rate limit, so it waits for the checks, unless it may show a missing approval.
  const mayBeUnapproved = protection.classic === "hidden" && reviews.length === 0;
  if (unapproved || (checks.some(({ state }) => state !== "success") && !mayBeUnapproved))
    return { unapproved, checks };

  const more = await rulesBeyondRest(api, target, protection);
  const rules = [...protection.rules, ...more];
  const unsigned = landing === "merge" && has(rules, "required_signatures") && (await whyUnsigned(api, request));
  const found = {
    ...(await judgeReviews(api, request, reviews, { ...protection, rules }, wasApproved)),
    ...(unsigned && { blocked: unsigned }),
    checks: [...checks, ...(await requiredDeployments(api, head, more))],
  };
  return bypassesUnread(protection) ? byGitHub(api, request, found) : found;
}
