import type { Api } from "./api.ts";
import type { Branch, Protection } from "./paths.ts";

/** Anyone reads a branch's summary. Only the repository's administrators read the whole rule. */
export async function readRules({ client, at, take }: Api, branch: string): Promise<Branch & { rule?: Protection }> {
  const call = client.GET("/repos/{owner}/{repo}/branches/{branch}", at({ branch }));
  const summary = await take(`read the branch ${branch}`, call);
  const name = summary.effective_branch_protection_name;
  if (!name) return summary;
  const reply = await client.GET("/repos/{owner}/{repo}/branch_protections/{name}", at({ name }));
  // A site's administrator is told the name, but may have a token that cannot read the rule.
  return reply.response.status === 403 ? summary : { ...summary, rule: await take(`read the rule ${name}`, reply) };
}

/**
 * A fast-forward is a merge call, for which the team's checks would have to run again on the gate's commit. An
 * administrator's need not, like a push. Unlike a push it would pass over protected files, so then it is not forced.
 */
export const mayForce = ({ rule, user_can_push }: Branch & { rule?: Protection }): boolean =>
  user_can_push && !!rule && !rule.block_admin_merge_override && !rule.apply_to_admins && !rule.protected_file_patterns;

const KNOWN = [
  /^(branch_name|rule_name|priority|created_at|updated_at)$/,
  // Who may do what, which shows in the summary and in whether a review is official.
  /^(enable_push|enable_force_push|block_admin_merge_override|apply_to_admins)$/,
  /^(enable_)?(push|force_push|merge|approvals|bypass)_(white|allow)list(_(usernames?|teams|deploy_keys))?$/,
  // Gitea applies these to every push by itself.
  /^(dismiss_stale_approvals|require_signed_commits|(un)?protected_file_patterns)$/,
  /^(required_approvals|ignore_stale_approvals|enable_status_check|status_check_contexts)$/,
  /^block_on_(rejected_reviews|official_review_requests|outdated_branch)$/,
];

/** What a later version has added to a rule, and someone has turned on. */
export const unknownSettings = (rule: object = {}): string[] =>
  Object.entries(rule)
    .filter(
      ([name, value]) => (Array.isArray(value) ? value.length > 0 : value) && !KNOWN.some((known) => known.test(name)),
    )
    .map(([name]) => name);
