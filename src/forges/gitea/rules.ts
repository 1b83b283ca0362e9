import picomatch from "picomatch";
import { plural } from "../../host/values/text.ts";
import { type BranchRules, type Readiness, type Request, STATUS_NAME } from "../forge.ts";
import type { Api } from "./api.ts";
import type { Branch, Protection } from "./paths.ts";

type Check = Readiness["checks"][number];

/** Anyone reads a branch's summary. Only the repository's administrators read the whole rule. */
async function readRules({ client, at, take }: Api, branch: string): Promise<Branch & { rule?: Protection }> {
  const call = client.GET("/repos/{owner}/{repo}/branches/{branch}", at({ branch }));
  const summary = await take(`read the branch ${branch}`, call);
  const name = summary.effective_branch_protection_name;
  if (!name) return summary;
  return { ...summary, rule: (await client.GET("/repos/{owner}/{repo}/branch_protections/{name}", at({ name }))).data };
}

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

async function requiredChecks(api: Api, sha: string, patterns: readonly string[]): Promise<Check[]> {
  const statuses = await api.all("read a commit's statuses", (query) =>
    api.client.GET("/repos/{owner}/{repo}/statuses/{sha}", { params: { ...api.at({ sha }).params, query } }),
  );
  const latest = new Map(statuses.sort((one, other) => one.id - other.id).map((each) => [each.context, each.status]));
  const reported = [...new Set([...latest.keys(), STATUS_NAME])];
  // A rule that names no check asks for all that have reported.
  const names = (patterns.length > 0 ? patterns : ["*"]).flatMap((pattern) => {
    const found = reported.filter((name) => matches(pattern, name));
    return found.length > 0 ? found : [pattern];
  });
  return [...new Set(names)]
    .filter((name) => name !== STATUS_NAME)
    .map((name) => ({ name, state: stateOf(latest.get(name) ?? "pending") }));
}

export async function readiness(api: Api, { number, head, target }: Request): Promise<Readiness> {
  const rules = await readRules(api, target);
  if (!rules.protected) return { unapproved: undefined, checks: [] };
  const [unapproved, checks] = await Promise.all([
    missingApproval(api, number, rules.required_approvals, rules.rule),
    rules.enable_status_check ? requiredChecks(api, head, rules.status_check_contexts?.filter(Boolean) ?? []) : [],
  ]);
  return { unapproved, checks };
}

const those = (...sentences: (string | false | undefined)[]): string[] =>
  sentences.filter((sentence): sentence is string => Boolean(sentence));

export async function branchRules(api: Api, branch: string): Promise<BranchRules> {
  const [repository, { rule, ...summary }] = await Promise.all([
    api.take("read the repository", api.client.GET("/repos/{owner}/{repo}", api.at({}))),
    readRules(api, branch),
  ]);
  const againstBoth = those(
    repository.archived && "The repository is archived.",
    !repository.permissions.push && "This account may not write to the repository.",
    rule?.protected_file_patterns && `${branch} takes no change to ${rule.protected_file_patterns}.`,
  );
  return {
    againstPush: those(
      ...againstBoth,
      summary.protected && !summary.user_can_push && `${branch} is protected, and this account may not push to it.`,
      rule?.require_signed_commits && `${branch} takes only signed commits.`,
    ),
    againstMerge: those(
      ...againstBoth,
      summary.protected && !summary.user_can_merge && `${branch} is protected, and this account may not merge into it.`,
      !repository.allow_merge_commits &&
        !repository.allow_squash_merge &&
        "The repository allows neither merge commits nor squashing.",
      rule?.block_on_outdated_branch && `${branch} takes no request that is behind it.`,
    ),
    unknown: those(
      summary.protected &&
        !rule &&
        `Only an administrator can read whether ${branch} asks for signed commits, protects files or refuses outdated requests.`,
    ),
    ...(repository.allow_manual_merge === false && {
      toReadAsMerged: `"Manually merged" in the repository's settings, under Pull Requests`,
    }),
  };
}
