import { type BranchRules, type RefusedStyles, STATUS_NAME } from "../forge.ts";
import type { Api } from "./api.ts";
import type { Branch, Protection, Repository } from "./paths.ts";
import { mayForce, readRules, unknownSettings } from "./protection.ts";

const PULL_SETTINGS = "in the repository's settings, under Pull Requests";

const those = (...sentences: (string | false | undefined)[]): string[] =>
  sentences.filter((sentence): sentence is string => Boolean(sentence));

function stylesTurnedOff({ allow_merge_commits, allow_squash_merge, allow_rebase }: Repository): RefusedStyles {
  const off = (setting: string): string => `"${setting}" is off ${PULL_SETTINGS}.`;
  return {
    ...(!allow_merge_commits && { merge: off("Create merge commit") }),
    ...(!allow_squash_merge && { squash: off("Create squash commit") }),
    ...(!allow_rebase && { rebase: off("Rebase, then fast-forward") }),
  };
}

function readsAsMerged(repository: Repository, branch: Branch & { rule?: Protection }): BranchRules["readsAsMerged"] {
  const mayMerge = !branch.protected || branch.user_can_merge;
  if (mayMerge && repository.allow_manual_merge !== false) return "told";
  if (repository.autodetect_manual_merge) return "ancestry";
  const needsChecks =
    branch.enable_status_check && branch.status_check_contexts?.join() !== STATUS_NAME && !mayForce(branch);
  return mayMerge && repository.allow_fast_forward_only_merge && !needsChecks ? "fast-forward" : "never";
}

export async function branchRules(api: Api, branch: string): Promise<BranchRules> {
  const [repository, { rule, ...summary }] = await Promise.all([
    api.take("read the repository", api.client.GET("/repos/{owner}/{repo}", api.at({}))),
    readRules(api, branch),
  ]);
  const againstBoth = those(
    repository.archived && "The repository is archived.",
    !repository.permissions.push && "This account may not write to the repository.",
    ...unknownSettings(rule).map((name) => `${branch} has the rule ${name}, which Slipway does not know.`),
  );
  return {
    againstPush: those(
      ...againstBoth,
      summary.protected && !summary.user_can_push && `${branch} is protected, and this account may not push to it.`,
    ),
    againstMerge: those(
      ...againstBoth,
      summary.protected && !summary.user_can_merge && `${branch} is protected, and this account may not merge into it.`,
    ),
    unknown: those(
      rule?.protected_file_patterns && `${branch} takes no change to ${rule.protected_file_patterns}.`,
      summary.protected &&
        !rule &&
        `Only an administrator can read whether ${branch} asks for signed commits, protects files, ignores stale approvals, waits for requested reviews or refuses outdated requests.`,
    ),
    refusedStyles: { push: {}, merge: stylesTurnedOff(repository) },
    ...(rule?.require_signed_commits && { needsSigning: `The rule for ${branch} has "Require Signed Commits" on.` }),
    needsUpToDate: rule?.block_on_outdated_branch === true,
    readsAsMerged: readsAsMerged(repository, { ...summary, rule }),
    ...(repository.allow_manual_merge === false && { toReadAsMerged: `"Manually merged" ${PULL_SETTINGS}` }),
  };
}
