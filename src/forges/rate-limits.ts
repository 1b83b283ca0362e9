// What a reply says of rate limits. GitHub's headers start with `x-`, GitLab's do not, and Gitea itself has no limit.
import { HOUR, MINUTE, SECOND } from "../host/values/duration.ts";
import { type Budget, type Limit, LONGEST_LIMIT_MS, type Scope } from "./budget.ts";

/** With less than this share of a token's calls left, polls slow down, so that landings get the rest. */
const LOW_SHARE = 0.2;

export interface Reply {
  readonly url: string;
  readonly status: number;
  readonly headers: Headers;
  readonly text: string;
}

export const isGraphql = (url: string): boolean => /^[^?]*\/(api|api\.github\.com)\/graphql(\?|$)/.test(url);

const rateHeader = (headers: Headers, name: string): string | null =>
  headers.get(`x-ratelimit-${name}`) ?? headers.get(`ratelimit-${name}`);

const rateNumber = (headers: Headers, name: string): number => Number.parseInt(rateHeader(headers, name) ?? "", 10);

/** By the forge's own clock, which may differ from ours. */
function msUntil(headers: Headers, time: number): number | undefined {
  return Number.isNaN(time) ? undefined : Math.max(0, time - (Date.parse(headers.get("date") ?? "") || Date.now()));
}

const msToReset = (headers: Headers): number | undefined => msUntil(headers, rateNumber(headers, "reset") * SECOND);

/** `Retry-After` holds seconds or a date. */
function retryAfterMs(headers: Headers): number | undefined {
  const after = headers.get("retry-after") ?? "";
  return /^\d+(\.\d+)?$/.test(after) ? Number(after) * SECOND : msUntil(headers, Date.parse(after));
}

function graphqlErrors(text: string): string {
  // Only a reply with errors is worth parsing twice.
  if (!text.includes('"errors"')) return "";
  try {
    return JSON.stringify(JSON.parse(text).errors ?? "");
  } catch {
    return "";
  }
}

/** GitHub also refuses with a 403 that only its words tell from a missing right, and in GraphQL with a 200. */
export function isRefusedForRate({ url, status, headers, text }: Reply): boolean {
  const words = /rate[ _]limit/i;
  if (status === 403) return headers.has("retry-after") || rateNumber(headers, "remaining") === 0 || words.test(text);
  return status === 429 || (status === 200 && isGraphql(url) && words.test(graphqlErrors(text)));
}

/** Where a refusal names no time, GitHub asks for a minute, and for more each time that it recurs. */
function guessedMs(last: Limit | undefined): number {
  const recurs = last !== undefined && Date.now() - last.until < 2 * MINUTE;
  if (!recurs) return MINUTE;
  // Calls that were under way together are one refusal.
  return last.until > Date.now() ? last.until - Date.now() : Math.min(Math.max(MINUTE, 2 * last.lengthMs), HOUR);
}

/** Puts what a reply says in the budget. Returns the pause that it asks for, if any. */
export function noteLimits(budget: Budget | undefined, forgeUrl: string, reply: Reply): Limit | undefined {
  function impose(scope: Scope, ms: number): Limit {
    const lengthMs = Math.min(ms, LONGEST_LIMIT_MS);
    const limit = { url: forgeUrl, until: Date.now() + lengthMs, lengthMs };
    if (lengthMs > 0) budget?.impose(scope, limit);
    return limit;
  }
  const { headers, status } = reply;
  const [left, resetMs] = [rateNumber(headers, "remaining"), msToReset(headers)];
  // GitLab gives its limit by the minute, whatever the period.
  const most = left + rateNumber(headers, "observed") || rateNumber(headers, "limit");
  const isLow = left < LOW_SHARE * most;
  if (isLow && resetMs && !budget?.inForce("low")) impose("low", resetMs);
  // GitHub counts GraphQL apart.
  const scope = rateHeader(headers, "resource") === "graphql" ? "graphql" : "all";
  const spent = left === 0 && resetMs !== undefined ? impose(scope, resetMs) : undefined;
  const isRefused = isRefusedForRate(reply);
  const askedMs = isRefused || status >= 500 ? retryAfterMs(headers) : undefined;
  if (askedMs !== undefined) return impose("all", askedMs);
  return isRefused ? (spent ?? impose("all", guessedMs(budget?.last("all")))) : undefined;
}
