import type { BranchSchema, ProjectSchema, ProtectedBranchSchema, PushRuleSchema } from "@gitbeaker/core";
import type { BranchRules, RefusedStyles } from "../forge.ts";
import { type Client, FULL_PAGES, rejectionOf, unless } from "./client.ts";

type Findings = Record<"againstPush" | "againstMerge" | "unknown", string[]>;

const DEVELOPER = 30;

/** Push rules that judge the commits which the gate writes, by their names in the settings. */
const COMMIT_RULES = {
  commit_committer_check: "Reject unverified users",
  commit_committer_name_check: "Reject inconsistent user name",
  member_check: "Check whether the commit author is a GitLab user",
  author_email_regex: "Commit author's email",
  commit_message_regex: "Require expression in commit messages",
  commit_message_negative_regex: "Reject expression in commit messages",
  reject_non_dco_commits: "Reject commits that aren't DCO certified",
};

/** In a rule's name `*` matches anything, slashes too, and nothing else is special. */
const covers = (rule: ProtectedBranchSchema, branch: string): boolean =>
  new RegExp(`^${rule.name.replace(/[^\w*]/g, "\\$&").replaceAll("*", ".*")}$`).test(branch);

async function accessTo({ api, slug }: Client, branch: string, found: BranchSchema | undefined): Promise<Findings> {
  const findings: Findings = { againstPush: [], againstMerge: [], unknown: [] };
  // Whoever may push may merge.
  if (found?.can_push) return findings;
  const [user, protections] = await Promise.all([
    api.users.showCurrentUser(),
    unless([403], api.protections.all(slug, FULL_PAGES)),
  ]);
  // Unlike the project's `permissions`, this counts roles that come from an invited group.
  const role = (await unless([404], api.members.show(slug, user.id, { includeInherited: true })))?.access_level ?? 0;
  if (role < DEVELOPER && !user.is_admin) {
    const weak = [`${user.username} needs at least the Developer role in ${slug}.`];
    return { againstPush: weak, againstMerge: [...weak], unknown: [] };
  }
  const notAmong = (list: string) => `${branch} is protected, and ${user.username} is not among "${list}".`;
  if (found)
    findings.againstPush.push(
      found.protected ? notAmong("Allowed to push and merge") : `${user.username} may not push to ${slug}.`,
    );

  // Where several rules cover a branch, the most permissive holds.
  const grants = (protections ?? []).filter((rule) => covers(rule, branch)).flatMap((r) => r.merge_access_levels ?? []);
  const granted = grants.some(({ user_id, group_id, access_level }) =>
    user_id ? user_id === user.id : !group_id && access_level > 0 && role >= access_level,
  );
  if (!found?.protected || granted) return findings;
  if (!protections || grants.some((grant) => grant.group_id))
    findings.unknown.push(`Whether ${user.username} is among "Allowed to merge" for ${branch}.`);
  else findings.againstMerge.push(notAmong("Allowed to merge"));
  return findings;
}

/** A token that only reads passes every other question here. An OAuth token cannot be asked for its scopes. */
async function tokenFindings({ api }: Client): Promise<Omit<Findings, "againstMerge">> {
  const scopes: readonly string[] = (await unless([400, 401, 403, 404], api.tokens.show()))?.scopes ?? ["api"];
  if (scopes.includes("api")) return { againstPush: [], unknown: [] };
  if (!scopes.includes("read_api"))
    return { againstPush: [], unknown: ["Whether the token's permissions let it write."] };
  return { againstPush: ['The token lacks the scope "api": with "read_api" it can only read.'], unknown: [] };
}

/** Only paid tiers have push rules, and only maintainers may read them. */
async function pushRules({
  api,
  slug,
}: Client): Promise<Pick<BranchRules, "needsSigning" | "mergesOnlySigned" | "unknown">> {
  let rules: PushRuleSchema | undefined;
  try {
    rules = await unless([404], api.pushRules.show(slug));
  } catch (error) {
    if (rejectionOf(error)?.status !== 403) throw error;
    return { unknown: ['Push rules, such as "Reject unsigned commits": reading them takes the Maintainer role.'] };
  }
  const unknown = Object.entries(COMMIT_RULES)
    .filter(([field]) => rules?.[field])
    .map(([, name]) => `Whether the gate's commits meet the push rule "${name}".`);
  const needsSigning = 'The push rule "Reject unsigned commits" is on, under Settings > Repository.';
  return { unknown, ...(rules?.reject_unsigned_commits && { needsSigning, mergesOnlySigned: true }) };
}

/** The merge call takes no style: these two settings decide what it writes. */
function refusedStyles({ merge_method, squash_option }: ProjectSchema): RefusedStyles {
  const setting = (name: string, value: string) => `"${name}" is "${value}", under Settings > Merge requests.`;
  const squashing = (value: string) => setting("Squash commits when merging", value);
  const method = (value: string) => setting("Merge method", value);
  if (squash_option === "always") return { merge: squashing("Require"), rebase: squashing("Require") };
  return {
    ...(squash_option === "never" && { squash: squashing("Do not allow") }),
    ...(merge_method === "ff"
      ? { merge: method("Fast-forward merge") }
      : { rebase: method(merge_method === "merge" ? "Merge commit" : "Merge commit with semi-linear history") }),
  };
}

export async function branchRules(client: Client, branch: string): Promise<BranchRules> {
  const { api, slug } = client;
  const [project, access, token, { unknown, ...signing }] = await Promise.all([
    api.projects.show(slug),
    unless([404], api.branches.show(slug, branch)).then((found) => accessTo(client, branch, found)),
    tokenFindings(client),
    pushRules(client),
  ]);
  return {
    againstPush: [...token.againstPush, ...access.againstPush],
    againstMerge: [...token.againstPush, ...access.againstMerge],
    unknown: [...token.unknown, ...access.unknown, ...unknown],
    refusedStyles: { push: {}, merge: refusedStyles(project) },
    ...signing,
    needsUpToDate: project.merge_method !== "merge",
    readsAsMerged: "ancestry",
  };
}
