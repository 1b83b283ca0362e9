import type { ExpandedMergeRequestSchema } from "@gitbeaker/core";
import { forgeWords } from "../errors.ts";
import type { Readiness, Request } from "../forge.ts";
import type { Client } from "./client.ts";
import { type MergeCheck, mergeChecks } from "./merge-checks.ts";
import { type Checks, requiredJobs, stateOf } from "./pipelines.ts";

type Reply = ExpandedMergeRequestSchema;

const PIPELINE = ["ci_must_pass", "ci_still_running"];
/** The gate merges for itself and updates the branch, and the pipeline is judged by its jobs. */
const JUDGED_ELSEWHERE = ["conflict", "need_rebase", ...PIPELINE];
/** `detailed_merge_status` names only the first obstacle. These tell nothing new, and may hide any other. */
const HIDING = ["unchecked", "checking", "status_checks_must_pass", ...JUDGED_ELSEWHERE];

const OBSTACLES: Readonly<Record<string, string>> = {
  commits_status: "its branch is missing, or has no commits",
  discussions_not_resolved: "it has unresolved threads",
  draft_status: "it is a draft",
  jira_association_missing: "neither its title nor its description names a Jira issue",
  locked_lfs_files: "it changes an LFS file that someone else has locked",
  locked_paths: "it changes a path that someone else has locked",
  merge_request_blocked: "it depends on a merge request that is not merged",
  not_open: "it is not open",
  requested_changes: "a reviewer requested changes",
  security_policy_pipeline_check: "a security policy requires all of its pipelines to succeed",
  security_policy_violations: "it violates a security policy",
  status_checks_must_pass: "an external status check has not passed",
  title_regex: "its title does not match the project's title pattern",
};
const obstacle = (name: string): string =>
  OBSTACLES[name] ?? `GitLab gives it the merge status "${forgeWords(name)}", which Slipway does not know`;

const pending = (name: string) => ({ name, state: "pending" as const });
const waitingFor = (name: string): Readiness => ({ unapproved: undefined, checks: [pending(name)] });

export async function readiness(client: Client, { number, head }: Request): Promise<Readiness> {
  const { api, slug } = client;
  const [project, reply] = await Promise.all([api.projects.show(slug), api.requests.show(slug, number)]);
  const status = String(reply.detailed_merge_status);
  if (reply.sha !== head || status === "preparing") return waitingFor("merge status");
  // After a push, approvals that it voids still count for some seconds.
  if (status === "approvals_syncing") return waitingFor("approvals");

  const needsPipeline = project.only_allow_merge_if_pipeline_succeeds || PIPELINE.includes(status);
  const [jobs, external, objection] = await Promise.all([
    needsPipeline ? requiredJobs(client, project, reply) : [],
    project.only_allow_merge_if_all_status_checks_passed ? externalChecks(client, number) : [],
    objectionTo(client, reply),
  ]);
  const checks = [...jobs, ...external];
  const mayAskLater = HIDING.includes(status) && checks.some(({ state }) => state !== "success");
  if (objection || status === "mergeable" || mayAskLater) return { unapproved: objection, checks };

  const unmet = await unmetChecks(client, reply, status);
  if (!unmet) return waitingFor("merge status");
  let unapproved: string | undefined;
  const obstacles: string[] = [];
  for (const { name, state } of unmet) {
    // A group's setting or an auto-merge may require it too.
    if (name === "ci_must_pass" && !needsPipeline) checks.push(...(await requiredJobs(client, project, reply)));
    if (JUDGED_ELSEWHERE.includes(name)) continue;
    if (name === "status_checks_must_pass" && external.some((check) => check.state !== "success")) continue;
    if (name === "not_approved") {
      if (state === "unmet") unapproved = await missingApprovals(client, number, status);
      if (!unapproved) checks.push(pending("approvals"));
    } else if (name === "merge_time") checks.push(pending(`merge time ${reply.merge_after ?? ""}`.trim()));
    else if (state === "checking") checks.push(pending(name.replaceAll("_", " ")));
    else obstacles.push(obstacle(name));
  }
  return { unapproved, ...(obstacles.length > 0 && { blocked: obstacles.join(", and ") }), checks };
}

/** With `status` itself, should GitLab's list have no check of that name. */
async function unmetChecks(client: Client, { iid, sha }: Reply, status: string): Promise<MergeCheck[] | undefined> {
  const listed = await mergeChecks(client, iid, sha);
  if (listed && !HIDING.includes(status) && !listed.some(({ name }) => name === status))
    listed.push({ name: status, state: "unmet" });
  return listed?.filter(({ state }) => state !== "met");
}

async function externalChecks({ api, slug }: Client, number: number): Promise<Checks> {
  const checks = await api.statusChecks.all(slug, { mergerequestIId: number });
  return checks.map(({ name, status }) => ({ name, state: stateOf(status) }));
}

/** The free tier shows a request for changes, but has no merge check for it. */
async function objectionTo({ api, slug }: Client, reply: Reply): Promise<string | undefined> {
  const reviewers = reply.reviewers?.length ? await api.requests.showReviewers(slug, reply.iid) : [];
  const objectors = reviewers.filter(({ state }) => state === "requested_changes").map(({ user }) => user.username);
  return objectors.length > 0 ? `${objectors.join(", ")} requested changes` : undefined;
}

/** Undefined where none is missing and another status may be hiding `approvals_syncing`. */
async function missingApprovals({ api, slug }: Client, number: number, status: string): Promise<string | undefined> {
  const approvals = await api.approvals.showConfiguration(slug, { mergerequestIId: number });
  const { approvals_required: required, approvals_left: left } = approvals;
  if (left > 0) return `${Math.max(required - left, 0)} of ${required} approvals`;
  return status === "not_approved" ? "an approval rule is not met" : undefined;
}
