import { type BranchRules, type RefusedStyles, STYLES, type Style } from "../forge.ts";
import type { Api } from "./api.ts";
import { has, type Protection, parametersOf, type Rule, readProtection, rulesBeyondRest } from "./protection.ts";
import { binds, bypassesUnread, leftToGitHub, stops, UNREAD, type Way } from "./rule-types.ts";
import { tokenLacks } from "./token.ts";

const REQUESTS_ONLY = "takes changes only through a pull request";

/** What a rule says to an account that it binds. A landing's commit is new to GitHub, so nothing has passed on it there. */
function refusalOf({ type, parameters }: Rule, way: Way): string | undefined {
  if (type === "update") return 'may be updated only by those who bypass its rules ("Restrict updates")';
  if (type === "merge_queue") return "takes changes only through GitHub's merge queue";
  if (way === "merge") return undefined;
  if (["pull_request", "workflows", "code_quality", "code_coverage"].includes(type)) return REQUESTS_ONLY;
  if (type === "code_scanning") return "takes only commits that already have code scanning results";
  if (type === "required_deployments") return "requires a deployment of each commit before it is pushed";
  const names = parameters?.required_status_checks?.map(({ context }) => context).join(", ");
  return names ? `takes only commits that have already passed ${names} on GitHub` : undefined;
}

function against(protection: Protection, way: Way): string[] {
  const { repository, rules } = protection;
  if (repository.archived) return ["is in an archived repository"];
  if (repository.permissions?.push === false) return ["is in a repository that this account may not write to"];
  const binding = rules.filter((rule) => binds(rule, way));
  return [...stops(protection, way), ...binding.flatMap((rule) => refusalOf(rule, way) ?? [])];
}

function doubts({ site }: Api, protection: Protection): string[] {
  const { rules, classic } = protection;
  const hidden = bypassesUnread(protection) ? UNREAD : "has protection rules that only an administrator may read";
  const found = classic === "hidden" ? [hidden] : [];
  for (const rule of rules) {
    const [name, refusal] = [leftToGitHub(rule), refusalOf(rule, site.landing)];
    if (name && binds(rule, site.landing)) found.push(`has the rule ${name}, which a change may break`);
    if (refusal && rule.bypass === "unknown") found.push(`${refusal}, unless this account may bypass that`);
  }
  if (site.landing === "merge" && has(rules, "required_signatures"))
    found.push(
      "requires signed commits, so GitHub merges a request only if all of its commits are signed, and an update needs `landing.sign`",
    );
  return found;
}

const BUTTONS = {
  merge: ["allow_merge_commit", "Allow merge commits"],
  squash: ["allow_squash_merge", "Allow squash merging"],
  rebase: ["allow_rebase_merge", "Allow rebase merging"],
} as const;

function whyNotStyle({ repository, rules }: Protection, style: Style, way: Way): string | undefined {
  const [field, label] = BUTTONS[style];
  if (way === "merge" && repository[field] === false) return `is in a repository where "${label}" is off`;
  if (style === "merge" && has(rules, "required_linear_history")) return 'has the rule "Require linear history"';
  const lists = parametersOf(rules, "pull_request").map((rule) => rule.allowed_merge_methods);
  const without = lists.find((allowed) => allowed && !allowed.includes(style));
  if (without) return `has a ruleset whose "Allowed merge methods" are only ${without.join(" and ")}`;
  const signing = rules.filter(({ type }) => type === "required_signatures");
  if (signing.length === 0) return undefined;
  if (way === "merge" && style === "rebase") return 'has the rule "Require signed commits", and GitHub signs no rebase';
  if (way === "push" && style === "merge" && !signing.some((rule) => binds(rule, way)))
    return 'has the rule "Require signed commits", which this account may bypass, so a merge could bring in unsigned ones';
  return undefined;
}

export async function branchRules(api: Api, branch: string): Promise<BranchRules> {
  const read = await readProtection(api, branch);
  const rules = [...read.rules, ...(await rulesBeyondRest(api, branch, read))];
  const protection = { ...read, rules };
  const token = await tokenLacks(api, branch, protection);
  const sentences = (found: string[]) => [...new Set(found)].map((words) => `${branch} ${words}.`);
  const refusedStyles = (way: Way): RefusedStyles =>
    Object.fromEntries(
      STYLES.flatMap((style) => {
        const words = whyNotStyle(protection, style, way);
        return words ? [[style, `${branch} ${words}.`]] : [];
      }),
    );
  return {
    againstPush: [...sentences(against(protection, "push")), ...token.always],
    againstMerge: [...sentences(against(protection, "merge")), ...token.always],
    unknown: [...sentences(doubts(api, protection)), ...token.sometimes],
    refusedStyles: { push: refusedStyles("push"), merge: refusedStyles("merge") },
    ...(has(rules, "required_signatures") && {
      needsSigning: `${branch} has the rule "Require signed commits".`,
      mergesOnlySigned: true,
    }),
    // Under hidden protection, only the refusal of a merge call tells.
    needsUpToDate: parametersOf(rules, "required_status_checks").some(
      (rule) => rule.strict_required_status_checks_policy && rule.required_status_checks?.length,
    ),
    readsAsMerged: "ancestry",
  };
}
