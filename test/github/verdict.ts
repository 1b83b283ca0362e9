// How the stand-in judges a request, after GitHub's "Available rules for rulesets" and "About protected branches".
import { ACCOUNTS } from "./state.ts";

export const rulesOf = (rulesets) =>
  rulesets.flatMap(({ id, rules }) => rules.map((rule) => ({ ...rule, ruleset_id: id })));

/** Classic protection, as the rules that a ruleset would hold. */
function asRules(classic, user) {
  const { required_pull_request_reviews: reviews, required_status_checks: checks, restrictions } = classic;
  const isUnlisted = restrictions?.users.every(({ login }) => login !== user) && user && ACCOUNTS[user] !== "admin";
  const rules = {
    pull_request: reviews && {
      ...reviews,
      dismiss_stale_reviews_on_push: reviews.dismiss_stale_reviews,
      require_code_owner_review: reviews.require_code_owner_reviews,
    },
    required_status_checks: checks && {
      strict_required_status_checks_policy: checks.strict,
      required_status_checks: checks.contexts.map((context) => ({ context })),
    },
    required_deployments: classic.deployments && { required_deployment_environments: classic.deployments },
    required_review_thread_resolution: classic.required_conversation_resolution?.enabled,
    required_signatures: classic.required_signatures?.enabled,
    required_linear_history: classic.required_linear_history?.enabled,
    update: isUnlisted || classic.lock_branch?.enabled,
  };
  return Object.entries(rules).flatMap(([type, parameters]) => (parameters ? { type, parameters } : []));
}

/** The rules that bind `user` on a branch, by "push" or by "merge". Without a user, all of them. */
export function rulesFor(state, branch, user?, way = "merge") {
  const classic = state.protections[branch];
  const isBound = classic && (ACCOUNTS[user] !== "admin" || classic.enforce_admins?.enabled);
  const bypasses = ["always", "exempt", ...(way === "merge" ? ["pull_requests_only"] : [])];
  const rulesets = state.rulesetsOf(branch).filter(({ bypass }) => !bypasses.includes(bypass?.[user]));
  return [...(isBound ? asRules(classic, user) : []), ...rulesOf(rulesets)];
}

export const parametersOf = (rules, type) =>
  rules.filter((rule) => rule.type === type).map((rule) => rule.parameters ?? {});

export const checksOf = (rules) =>
  parametersOf(rules, "required_status_checks").flatMap((rule) =>
    rule.required_status_checks.map((one) => one.context),
  );

export const hasPassed = (state, sha, name) =>
  state.statuses.find((status) => status.sha === sha && status.context === name)?.state === "success" ||
  ["success", "neutral", "skipped"].includes(
    state.runs.findLast((run) => run.head_sha === sha && run.name === name)?.conclusion,
  );

function lastWords({ reviews }) {
  const counted = reviews.filter((review) => review.state !== "COMMENTED" && ACCOUNTS[review.user.login] !== "read");
  return [...new Map(counted.map((review) => [review.user.login, review])).values()] as typeof reviews;
}

function lacksReview(pull, rule) {
  const words = lastWords(pull);
  const approvals = words.filter(({ state }) => state === "APPROVED");
  const isOfLastPush = ({ commit_id, user }) => commit_id === pull.head && user.login !== pull.pusher;
  return (
    words.some(({ state }) => state === "CHANGES_REQUESTED") ||
    approvals.length < rule.required_approving_review_count ||
    (rule.require_code_owner_review &&
      pull.codeOwner &&
      approvals.every(({ user }) => user.login !== pull.codeOwner)) ||
    (rule.require_last_push_approval && !approvals.some(isOfLastPush))
  );
}

/** Null where no number of approvals is asked for, even if a code owner's is. */
export function reviewDecision(state, { pull }) {
  const asked = parametersOf(rulesFor(state, pull.target), "pull_request");
  if (!asked.some((rule) => rule.required_approving_review_count > 0)) return null;
  if (lastWords(pull).some((review) => review.state === "CHANGES_REQUESTED")) return "CHANGES_REQUESTED";
  return asked.some((rule) => lacksReview(pull, rule)) ? "REVIEW_REQUIRED" : "APPROVED";
}

const isBehind = (state, pull, rules) =>
  parametersOf(rules, "required_status_checks").some(
    (rule) => rule.strict_required_status_checks_policy && rule.required_status_checks.length > 0,
  ) && !state.repository.contains(pull.head, state.repository.tip(pull.target));

const openThread = (pull) =>
  pull.threads.some(({ isResolved }) => !isResolved) &&
  "A conversation must be resolved before this pull request can be merged.";

/** Each gives the words of its refusal. A rule that is not here refuses while its `isBroken` is set. */
const JUDGES = {
  update: () => "Cannot update this protected ref.",
  merge_queue: () => "Changes must be made through the merge queue",
  required_linear_history: ({ method }) => method === "merge" && "This branch must not contain merge commits.",
  required_signatures: ({ state, pull }) =>
    !state.commitsOf(pull).every(state.isVerified) && "Commits must have verified signatures.",
  required_review_thread_resolution: ({ pull }) => openThread(pull),
  pull_request: ({ pull, method }, rule) =>
    (lacksReview(pull, rule) && "An approving review is required by reviewers with write access.") ||
    (rule.required_review_thread_resolution && openThread(pull)) ||
    (method && rule.allowed_merge_methods?.includes(method) === false && `The ${method} method is not allowed.`),
  required_status_checks({ state, pull, rules }, rule) {
    const isExpected = ({ context }) => !hasPassed(state, pull.head, context) || isBehind(state, pull, rules);
    const expected = rule.required_status_checks.find(isExpected);
    return expected && `Required status check "${expected.context}" is expected.`;
  },
  workflows({ state, pull }, rule) {
    const runs = state.workflowRuns.filter((run) => run.head_sha === pull.head && run.isRequired);
    const isGood = ({ path }) => runs.findLast((run) => run.path === path)?.conclusion === "success";
    return !rule.workflows.every(isGood) && "Required workflow did not pass";
  },
  code_scanning({ state, pull, number }, rule) {
    const isGood = ({ tool }) =>
      state.analyses.some((one) => one.tool.name === tool && one.head === pull.head) &&
      !state.alerts.some((one) => one.tool.name === tool && one.blocks && one.ref.startsWith(`refs/pull/${number}/`));
    return !rule.code_scanning_tools.every(isGood) && "Code scanning is waiting for results, or has found alerts.";
  },
  required_deployments({ state, pull }, rule) {
    const isGood = (name) =>
      state.deployments.findLast((one) => one.sha === pull.head && one.environment === name)?.state === "success";
    return !rule.required_deployment_environments.every(isGood) && "Missing successful active deployment.";
  },
};

export function whyBlocked(state, { pull, number }, rules, method?) {
  const judge = ({ type, parameters, isBroken }) =>
    JUDGES[type]?.({ state, pull, number, rules, method }, parameters) ?? (isBroken && `${type} is violated.`);
  return rules.map(judge).find(Boolean);
}

/** The same for everyone, whatever they may bypass. */
export function mergeableState(state, issue) {
  const rules = rulesFor(state, issue.pull.target);
  if (isBehind(state, issue.pull, rules)) return "behind";
  return whyBlocked(state, issue, rules) ? "blocked" : "clean";
}
