// Who judges each type of rule. A type that is in none of these lists stops every landing.
import type { Protection, Rule } from "./protection.ts";

export type Way = "push" | "merge";

/** No landing can break these. */
const HARMLESS = [
  ...["creation", "deletion", "non_fast_forward", "copilot_code_review", "branch_name_pattern", "tag_name_pattern"],
  ...["allow_force_pushes", "allow_deletions", "block_creations", "allow_fork_syncing"],
];

/** These say who may land, or how, so a bypass is how a team lets the gate in. */
const OF_ACCESS = ["update", "merge_queue"];

/** Slipway holds a landing to these, whatever its account may bypass. */
const JUDGED = [
  ...["pull_request", "required_conversation_resolution", "required_status_checks", "workflows", "code_scanning"],
  ...["required_deployments", "required_signatures", "required_linear_history", "lock_branch"],
];

/** Only GitHub can judge these, which it does not do for an account that may bypass them. */
const LEFT_TO_GITHUB = [
  ...["code_quality", "code_coverage", "license_compliance_scanning"],
  ...["commit_message_pattern", "commit_author_email_pattern", "committer_email_pattern"],
  ...["file_path_restriction", "max_file_path_length", "file_extension_restriction", "max_file_size"],
];

/** The name of a rule, or of its part, that only GitHub can judge. */
export function leftToGitHub({ type, parameters }: Rule): string | undefined {
  if (parameters?.required_reviewers?.some((team) => team.minimum_approvals > 0)) return "required_reviewers";
  return LEFT_TO_GITHUB.includes(type) ? type : undefined;
}

export const binds = ({ bypass }: Rule, way: Way): boolean =>
  bypass === "never" || (bypass === "pull_requests_only" && way === "push");

function stopOf(rule: Rule, way: Way): string | undefined {
  if (rule.type === "lock_branch") return "is locked";
  if (![...HARMLESS, ...OF_ACCESS, ...JUDGED, ...LEFT_TO_GITHUB].includes(rule.type))
    return `has the rule ${rule.type}, which Slipway does not know`;
  const name = leftToGitHub(rule);
  if (!name || binds(rule, way)) return undefined;
  return `has the rule ${name}, which only GitHub can judge: move it to a ruleset that this account may not bypass`;
}

/** Why nothing may land on the branch by that way, as words that follow its name. */
export const stops = ({ rules }: Protection, way: Way): string[] => rules.flatMap((rule) => stopOf(rule, way) ?? []);

export const bypassesUnread = ({ repository, classic }: Protection): boolean =>
  classic === "hidden" && repository.permissions?.admin === true;

export const UNREAD =
  'has protection rules that this account may bypass and its token cannot read: grant "Administration: read"';
