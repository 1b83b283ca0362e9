// Whether GitLab would merge a request, and its merge call. None of this binds a push.
import { failure } from "./names.ts";

const DRAFT = /^\s*(draft:|\[draft\]|\(draft\))/i;
export const isDraft = (request) => DRAFT.test(request.title);
export const approvalsLeft = ({ rules }, request) => Math.max((rules.approvals ?? 0) - request.approvers.length, 0);

export const squashesOnMerge = ({ settings: { squash_option } }, request) =>
  squash_option === "always" || (squash_option !== "never" && request.squash);

const verdict = (isActive, passes) => (isActive ? (passes() ? "SUCCESS" : "FAILED") : "INACTIVE");

/** Every check, in GitLab's order. A test sets any other through `request.checks`, such as `{locked_paths: "FAILED"}`. */
export function mergeChecks(project, request) {
  const { settings, rules, repository } = project;
  const target = repository.tip(request.target_branch);
  const pipeline = project.headPipeline(request)?.status;
  const pipelinePasses = pipeline === "success" || (pipeline === "skipped" && settings.allow_merge_on_skipped_pipeline);
  return Object.entries({
    not_open: verdict(true, () => request.state === "opened"),
    draft_status: verdict(true, () => !isDraft(request)),
    merge_time: verdict(request.merge_after, () => Date.parse(request.merge_after) <= Date.now()),
    status_checks_must_pass: verdict(settings.only_allow_merge_if_all_status_checks_passed, () =>
      (request.statusChecks ?? []).every(({ status }) => status === "passed"),
    ),
    discussions_not_resolved: verdict(
      settings.only_allow_merge_if_all_discussions_are_resolved,
      () => !request.unresolved,
    ),
    requested_changes: verdict(rules.approvals !== undefined, () =>
      request.reviewers.every(({ state }) => state !== "requested_changes"),
    ),
    ci_must_pass: verdict(settings.only_allow_merge_if_pipeline_succeeds, () => pipelinePasses),
    not_approved: request.syncing ? "CHECKING" : verdict(rules.approvals, () => approvalsLeft(project, request) === 0),
    need_rebase: verdict(settings.merge_method !== "merge", () => repository.contains(request.sha, target)),
    conflict: request.checked ? "SUCCESS" : "CHECKING",
    ...request.checks,
  });
}

/** Only the first obstacle, with the pipeline last, and none while the request is being checked. A test may set `status`. */
export function mergeStatus(project, request) {
  if (request.state !== "opened") return "not_open";
  if (request.status) return request.status;
  if (!request.checked) return "checking";
  const unmet = mergeChecks(project, request).flatMap(([name, status]) =>
    status === "FAILED" || status === "CHECKING" ? name : [],
  );
  const first = unmet.find((name) => name !== "ci_must_pass") ?? unmet[0] ?? "mergeable";
  if (first === "not_approved" && request.syncing) return "approvals_syncing";
  return first === "ci_must_pass" && project.headPipeline(request)?.status === "running" ? "ci_still_running" : first;
}

/** Only the method `ff` makes no merge commit, for a squash too. */
export function merge(project, request, user, body) {
  const { repository, settings } = project;
  const { sha, merge_commit_message = "Merge", squash_commit_message = request.title } = body;
  const target = request.target_branch;
  if (!project.may(user, "merge", target) && !project.may(user, "push", target)) throw failure(401, "401 Unauthorized");
  if (sha && sha !== request.sha) throw failure(409, `SHA does not match HEAD of source branch: ${request.sha}`);
  // `false` is ignored.
  if (body.squash) request.squash = true;
  request.checked = true;
  if (mergeStatus(project, request) !== "mergeable") throw failure(405, "405 Method Not Allowed");
  if (settings.squash_option === "always" && !request.squash) {
    request.merge_error = "This project requires squashing commits when merge requests are accepted.";
    throw failure(422, "Branch cannot be merged");
  }
  const squashes = squashesOnMerge(project, request);
  const isForward = settings.merge_method === "ff";
  const base = repository.tip(target);
  const head = squashes ? repository.merge(base, request.sha, squash_commit_message, true) : request.sha;
  const commit = isForward ? head : head && repository.merge(base, head, merge_commit_message);
  if (!commit) throw failure(422, "Branch cannot be merged");
  repository.git("update-ref", `refs/heads/${target}`, commit, base);
  project.markMerged(request, {
    merge_commit_sha: isForward ? null : commit,
    squash_commit_sha: squashes ? head : null,
  });
  project.refresh();
}
