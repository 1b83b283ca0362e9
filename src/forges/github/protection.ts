// GitHub enforces rulesets and classic protection side by side. Both are read here into one list of rules.
import type { Style } from "../forge.ts";
import { type Api, readAccount } from "./api.ts";
import { sameName } from "./replies.ts";

/** What this account may skip. `unknown`: GitHub does not say. */
type Bypass = "always" | "pull_requests_only" | "never" | "unknown";

export interface Parameters {
  required_approving_review_count?: number;
  require_code_owner_review?: boolean;
  require_last_push_approval?: boolean;
  dismiss_stale_reviews_on_push?: boolean;
  required_review_thread_resolution?: boolean;
  required_reviewers?: { minimum_approvals: number }[];
  allowed_merge_methods?: Style[];
  required_status_checks?: { context: string; integration_id?: number }[];
  strict_required_status_checks_policy?: boolean;
  required_deployment_environments?: string[];
  workflows?: { path: string; repository_id: number }[];
  code_scanning_tools?: { tool: string; alerts_threshold: string; security_alerts_threshold: string }[];
}

export interface Rule {
  readonly type: string;
  readonly parameters?: Parameters;
  readonly bypass: Bypass;
}

export interface RepositoryReply {
  id: number;
  private: boolean;
  archived: boolean;
  permissions?: { admin: boolean; push: boolean };
  allow_merge_commit?: boolean;
  allow_squash_merge?: boolean;
  allow_rebase_merge?: boolean;
}

export interface Protection {
  readonly repository: RepositoryReply;
  readonly rules: readonly Rule[];
  /** `hidden`: there is some, and only an administrator may read it. `rules` then has only its required checks. */
  readonly classic: "none" | "read" | "hidden";
}

type Switch = { enabled?: boolean };
type Actors = { users?: { login: string }[]; teams?: unknown[] };
type ClassicChecks = {
  enforcement_level?: string;
  strict?: boolean;
  contexts: string[];
  checks?: { context: string; app_id: number | null }[];
};

interface Classic {
  enforce_admins?: Switch;
  restrictions?: Actors;
  required_status_checks?: ClassicChecks;
  required_pull_request_reviews?: Parameters & {
    require_code_owner_reviews?: boolean;
    dismiss_stale_reviews?: boolean;
    bypass_pull_request_allowances?: Actors;
  };
}

export const branchPath = (branch: string): string => `branches/${encodeURIComponent(branch)}`;

export const parametersOf = (rules: readonly Rule[], type: string): Parameters[] =>
  rules.filter((rule) => rule.type === type).map((rule) => rule.parameters ?? {});

export const has = (rules: readonly Rule[], type: string): boolean => rules.some((rule) => rule.type === type);

async function readRulesets(api: Api, branch: string, what: string): Promise<Rule[]> {
  const reply = await api.attemptList<Omit<Rule, "bypass"> & { ruleset_id: number }>(`rules/${branchPath(branch)}`);
  // An old Enterprise Server has no rulesets, and nor has a private repository on the free plan.
  if (!reply.ok && (reply.status === 404 || (reply.status === 403 && /upgrade/i.test(reply.words)))) return [];
  const active = api.dataOf(reply, what);
  const rules: Rule[] = [];
  for (const id of new Set(active.map((rule) => rule.ruleset_id))) {
    const ruleset = await api.attempt<{ current_user_can_bypass?: string }>("GET", `rulesets/${id}`);
    const isHidden = !ruleset.ok && (ruleset.status === 403 || ruleset.status === 404);
    const said = isHidden ? undefined : api.dataOf(ruleset, what).current_user_can_bypass;
    const known = (["always", "pull_requests_only", "never"] as const).find((word) => word === said);
    const bypass = said === "exempt" ? "always" : (known ?? "unknown");
    rules.push(...active.filter((rule) => rule.ruleset_id === id).map((rule) => ({ ...rule, bypass }) as const));
  }
  return rules;
}

function ofClassicChecks(required: ClassicChecks | undefined, bypass: Bypass): Rule[] {
  if (!required || required.enforcement_level === "off") return [];
  const required_status_checks = required.contexts.map((context) => {
    const app = required.checks?.find((check) => check.context === context)?.app_id ?? -1;
    return { context, integration_id: app > 0 ? app : undefined };
  });
  const parameters = { required_status_checks, strict_required_status_checks_policy: required.strict };
  return [{ type: "required_status_checks", parameters, bypass }];
}

/** As an administrator reads it. A switch keeps its name as a rule's type, so a new one is an unknown rule. */
async function ofClassic(api: Api, classic: Classic): Promise<Rule[]> {
  const { enforce_admins, restrictions: _, required_status_checks, required_pull_request_reviews, ...rest } = classic;
  const bypass: Bypass = enforce_admins?.enabled ? "never" : "always";
  const rules = [
    ...ofClassicChecks(required_status_checks, bypass),
    ...Object.entries<Switch | null>(rest).flatMap(([type, value]) => (value?.enabled ? { type, bypass } : [])),
  ];
  if (!required_pull_request_reviews) return rules;
  const { require_code_owner_reviews, bypass_pull_request_allowances: allowed } = required_pull_request_reviews;
  const parameters = {
    ...required_pull_request_reviews,
    require_code_owner_review: require_code_owner_reviews,
    dismiss_stale_reviews_on_push: required_pull_request_reviews.dismiss_stale_reviews,
  };
  const login = allowed?.users?.length ? await readAccount(api) : "";
  const isAllowed = bypass === "always" || allowed?.users?.some((user) => sameName(user.login, login));
  const otherwise = allowed?.teams?.length ? "unknown" : "never";
  return [...rules, { type: "pull_request", parameters, bypass: isAllowed ? "always" : otherwise }];
}

export async function readProtection(api: Api, branch: string): Promise<Protection> {
  const what = `read the rules of ${branch}`;
  const path = branchPath(branch);
  type Summary = { protected: boolean; protection: Switch & { required_status_checks?: ClassicChecks } };
  const [repository, summary, rules] = await Promise.all([
    api.call<RepositoryReply>("read the settings", "GET", ""),
    api.call<Summary>(what, "GET", path),
    readRulesets(api, branch, what),
  ]);
  if (!summary.protected || summary.protection.enabled === false) return { repository, rules, classic: "none" };
  const isAdmin = repository.permissions?.admin;
  const full = isAdmin ? await api.attempt<Classic>("GET", `${path}/protection`) : undefined;
  if (full && (full.ok || ![403, 404].includes(full.status)))
    return { repository, rules: [...(await ofClassic(api, api.dataOf(full, what))), ...rules], classic: "read" };
  const checks = ofClassicChecks(summary.protection.required_status_checks, isAdmin ? "unknown" : "never");
  return { repository, rules: [...checks, ...rules], classic: "hidden" };
}

const CLASSIC = `query($owner: String!, $name: String!, $ref: String!, $isRead: Boolean!) {
  repository(owner: $owner, name: $name) { ref(qualifiedName: $ref) {
    branchProtectionRule @include(if: $isRead) { requiredDeploymentEnvironments }
    refUpdateRule @skip(if: $isRead) { requiresConversationResolution requiresLinearHistory requiresSignatures }
  } }
}`;

interface ClassicAnswer {
  branchProtectionRule?: { requiredDeploymentEnvironments: string[] | null } | null;
  refUpdateRule?: Record<`requires${"ConversationResolution" | "LinearHistory" | "Signatures"}`, boolean> | null;
}

/** The parts of classic protection that only GraphQL shows: deployments to an administrator, three switches to others. */
export async function rulesBeyondRest(api: Api, branch: string, { classic }: Protection): Promise<Rule[]> {
  if (classic === "none") return [];
  const variables = { ref: `refs/heads/${branch}`, isRead: classic === "read" };
  const { ref } = await api.query<{ ref: ClassicAnswer | null }>(`read the rules of ${branch}`, CLASSIC, variables);
  const environments = ref?.branchProtectionRule?.requiredDeploymentEnvironments ?? [];
  if (environments.length > 0) {
    const parameters = { required_deployment_environments: environments };
    return [{ type: "required_deployments", parameters, bypass: "unknown" }];
  }
  const switches = {
    required_conversation_resolution: ref?.refUpdateRule?.requiresConversationResolution,
    required_linear_history: ref?.refUpdateRule?.requiresLinearHistory,
    required_signatures: ref?.refUpdateRule?.requiresSignatures,
  };
  return Object.entries(switches).flatMap(([type, isOn]) => (isOn ? { type, bypass: "never" } : []));
}
