import picomatch from "picomatch";
import { plural } from "../../host/values/text.ts";
import { type Readiness, type Request, STATUS_NAME } from "../forge.ts";
import type { Api } from "./api.ts";
import type { Protection } from "./paths.ts";
import { readRules, unknownSettings } from "./protection.ts";

type Check = Readiness["checks"][number];

async function missingApproval(
  api: Api,
  index: number,
  needed: number,
  rule?: Protection,
): Promise<string | undefined> {
  const reviews = await api.all(`read the reviews of request ${index}`, (query) =>
    api.client.GET("/repos/{owner}/{repo}/pulls/{index}/reviews", { params: { ...api.at({ index }).params, query } }),
  );
  // Only a reviewer's latest review stays official.
  const standing = reviews.filter(({ official, dismissed }) => official && !dismissed);
  const objection = standing.find(({ state }) => state === "REQUEST_CHANGES");
  if (objection && rule?.block_on_rejected_reviews !== false) return `${objection.user?.login} asked for changes`;
  const isAwaited = standing.some(({ state }) => state === "REQUEST_REVIEW");
  if (isAwaited && rule?.block_on_official_review_requests) return "a review that was asked for is still to come";
  const given = standing.filter(({ state, stale }) => state === "APPROVED" && !(stale && rule?.ignore_stale_approvals));
  return given.length < needed ? `${given.length} of ${plural(needed, "approval")}` : undefined;
}

function stateOf(status: string): Check["state"] {
  if (status === "pending") return status;
  return status === "success" || status === "skipped" ? "success" : "failure";
}

/** In Gitea's patterns `*` crosses slashes, and round brackets, as in "ci / test (push)", are plain text. */
const matches = (pattern: string, name: string): boolean =>
  pattern === name ||
  picomatch.isMatch(name, pattern.replace(/[()|+]/g, "\\$&"), { bash: true, dot: true, nonegate: true });

async function latestStatuses(api: Api, sha: string): Promise<Map<string, string>> {
  const statuses = await api.all("read a commit's statuses", (query) =>
    api.client.GET("/repos/{owner}/{repo}/statuses/{sha}", { params: { ...api.at({ sha }).params, query } }),
  );
  return new Map(statuses.sort((one, other) => one.id - other.id).map((each) => [each.context, each.status]));
}

async function requiredChecks(
  api: Api,
  sha: string,
  patterns: readonly string[],
  movedFrom?: string,
): Promise<Check[]> {
  const latest = await latestStatuses(api, sha);
  // Until the team's CI has seen the gate's push, a pattern such as "*" would ask for nothing.
  const isUnseen = movedFrom !== undefined && [...latest.keys()].every((name) => name === STATUS_NAME);
  const reported = [...new Set([...(isUnseen ? await latestStatuses(api, movedFrom) : latest).keys(), STATUS_NAME])];
  // A rule that names no check asks for all that have reported.
  const names = (patterns.length > 0 ? patterns : ["*"]).flatMap((pattern) => {
    const found = reported.filter((name) => matches(pattern, name));
    return found.length > 0 ? found : [pattern];
  });
  return [...new Set(names)]
    .filter((name) => name !== STATUS_NAME)
    .map((name) => ({ name, state: stateOf(latest.get(name) ?? "pending") }));
}

/** Gitea merges no request that depends on something open, whatever its target. The list is missing where that is off. */
async function openDependency({ client, at, all }: Api, index: number): Promise<string | undefined> {
  const found = await all(`read what request ${index} depends on`, async (query) => {
    const params = { ...at({ index }).params, query };
    const reply = await client.GET("/repos/{owner}/{repo}/issues/{index}/dependencies", { params });
    return reply.response.status === 404 ? { data: [], response: new Response() } : reply;
  });
  const open = found.find(({ state }) => state === "open");
  return open && `it depends on #${open.number}, which is open`;
}

export async function readiness(api: Api, { number, head, target }: Request, movedFrom?: string): Promise<Readiness> {
  const [rules, dependency] = await Promise.all([readRules(api, target), openDependency(api, number)]);
  const [unknown] = unknownSettings(rules.rule);
  const blocked = unknown ? `${target} has the rule ${unknown}, which Slipway does not know` : dependency;
  if (!rules.protected) return { unapproved: undefined, blocked, checks: [] };
  const [unapproved, checks] = await Promise.all([
    missingApproval(api, number, rules.required_approvals, rules.rule),
    rules.enable_status_check
      ? requiredChecks(api, head, rules.status_check_contexts?.filter(Boolean) ?? [], movedFrom)
      : [],
  ]);
  return { unapproved, blocked, checks };
}
