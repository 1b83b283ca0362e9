import { expect, test } from "vitest";
import { USERS } from "../../../test/gitlab/names.ts";
import { mergeOf, withRequest } from "../../../test/gitlab/with-request.ts";

const [, AUTHOR, REVIEWER] = USERS;
const READY = { unapproved: undefined, checks: [] };

test("every merge check stops a landing, also behind a status that hides it, and so does an unknown one", async () => {
  const { forge, project, request, record, push } = await withRequest();
  const reasons = {
    merge_request_blocked: "depends on a merge request",
    security_policy_violations: "violates a security policy",
    locked_paths: "a path that someone else has locked",
    locked_lfs_files: "LFS file",
    jira_association_missing: "Jira",
    title_regex: "title pattern",
    discussions_not_resolved: "unresolved threads",
    moon_phase: '"moon_phase", which Slipway does not know',
  };
  push({ "later.txt": "x" });
  project.settings.merge_method = "ff";
  for (const checked of [false, true]) {
    for (const [name, words] of Object.entries(reasons)) {
      Object.assign(record, { checked, checks: { [name]: "FAILED" } });
      expect(await forge.readiness(request)).toEqual({ ...READY, blocked: expect.stringContaining(words) });
    }
    Object.assign(record, { checked, checks: { conflict: "FAILED", security_policy_violations: "WARNING" } });
    expect(await forge.readiness(request)).toEqual(READY);
  }
  record.checks = { locked_paths: "FAILED", title_regex: "NEW_VERDICT" };
  expect((await forge.readiness(request)).blocked).toMatch(/locked, and its title/);
  Object.assign(record, { checks: {}, status: "policies_denied" });
  expect((await forge.readiness(request)).blocked).toContain('"policies_denied", which Slipway does not know');
});

test("a request waits for what time alone will bring", async () => {
  const { forge, project, request, record } = await withRequest();
  project.rules.approvals = 1;
  record.approvers.push(REVIEWER);
  for (const [fields, name] of [
    [{ merge_after: "2999-01-01T00:00:00Z" }, "merge time 2999-01-01T00:00:00Z"],
    [{ merge_after: null, syncing: true }, "approvals"],
    [{ syncing: false, checks: { security_policy_violations: "CHECKING" } }, "security policy violations"],
    [{ status: "preparing" }, "merge status"],
  ]) {
    for (const checked of [false, true]) {
      Object.assign(record, fields, { checked });
      expect(await forge.readiness(request)).toEqual({ ...READY, checks: [{ name, state: "pending" }] });
    }
  }
});

test("a request that waits for its pipeline costs three calls, and a hidden rule shows once that has passed", async () => {
  const { forge, project, request, record, calls } = await withRequest();
  project.settings.only_allow_merge_if_pipeline_succeeds = true;
  const job = project.addJob(project.addPipeline({ sha: request.head, ref: "cart" }), {
    name: "unit",
    status: "running",
  });
  record.checks = { locked_paths: "FAILED" };
  calls.length = 0;
  expect(await forge.readiness(request)).toEqual({ ...READY, checks: [{ name: "unit", state: "pending" }] });
  expect(calls).toHaveLength(3);
  job.status = "success";
  record.checked = false;
  expect((await forge.readiness(request)).blocked).toContain("locked");

  // The rule may be a group's.
  project.settings.only_allow_merge_if_pipeline_succeeds = false;
  job.status = "failed";
  Object.assign(record, { checked: false, checks: { ci_must_pass: "FAILED" } });
  expect((await forge.readiness(request)).checks).toEqual([{ name: "unit", state: "failure" }]);
});

test("approvals, objections and external status checks", async () => {
  const { forge, project, request, record, push } = await withRequest();
  const unapproved = async () => (await forge.readiness(await forge.readRequest(1))).unapproved;
  record.reviewers.push({ user: REVIEWER, state: "requested_changes" });
  expect(await unapproved()).toBe("reviewer requested changes");
  Object.assign(record, { reviewers: [], unresolved: true, statusChecks: [{ name: "legal", status: "failed" }] });
  expect(await forge.readiness(request)).toEqual(READY);
  project.settings.only_allow_merge_if_all_status_checks_passed = true;
  expect(await forge.readiness(request)).toEqual({ ...READY, checks: [{ name: "legal", state: "failure" }] });
  record.statusChecks = [];
  project.rules.approvals = 1;
  expect(await unapproved()).toBe("0 of 1 approvals");
  record.approvers.push(REVIEWER);
  expect(await unapproved()).toBeUndefined();
  push({ "more.txt": "x" }, "cart");
  expect(await unapproved()).toBe("0 of 1 approvals");
});

test("the merge call writes the style that was asked for, or is not made", async () => {
  const { forge, project, request, record, push } = await withRequest();
  const { repository, settings } = project;
  const refused = async () => Object.keys((await forge.branchRules("main")).refusedStyles.merge).sort();
  const wrongSquash = { kind: "refused", words: expect.stringContaining("Squash commits when merging") };
  settings.squash_option = "always";
  expect(await refused()).toEqual(["merge", "rebase"]);
  expect(await forge.merge(1, mergeOf(request))).toEqual(wrongSquash);
  Object.assign(settings, { squash_option: "never", merge_method: "ff" });
  expect(await refused()).toEqual(["merge", "squash"]);
  expect(await forge.merge(1, mergeOf(request, "squash"))).toEqual(wrongSquash);

  const base = push({ "later.txt": "x" });
  Object.assign(settings, { squash_option: "default_on", merge_method: "rebase_merge" });
  expect(await forge.branchRules("main")).toMatchObject({ needsUpToDate: true, againstMerge: [] });
  expect(await forge.merge(1, mergeOf(request))).toMatchObject({ kind: "behind" });
  expect(repository.tip()).toBe(base);
  settings.merge_method = "merge";
  record.squash = true;
  expect(await forge.merge(1, mergeOf(request))).toMatchObject({ kind: "merged" });
  expect(repository.git("rev-parse", "main^2")).toBe(request.head);
});

test("a weak token and push rules are named, and so is what a Developer cannot read", async () => {
  const { forge, as, project, scopes } = await withRequest();
  project.rules.push = { reject_unsigned_commits: true, commit_message_regex: "^JIRA" };
  expect(await forge.branchRules("main")).toMatchObject({
    againstPush: [],
    needsSigning: expect.stringContaining("Reject unsigned commits"),
    unknown: [expect.stringContaining("Require expression in commit messages")],
  });
  expect((await as("author").branchRules("main")).unknown).toEqual([expect.stringContaining("Maintainer")]);
  const lack = expect.stringContaining('lacks the scope "api"');
  scopes[0] = "read_api";
  expect(await forge.branchRules("main")).toMatchObject({ againstPush: [lack], againstMerge: [lack] });
  await expect(forge.removeLabel(1, "land")).rejects.toMatchObject({ code: "forge_denied", message: lack });
});

test("an issue stays open where the project closes none", async () => {
  const { forge, project } = await withRequest();
  const issue = project.open(project.issues, AUTHOR, { title: "Cart" });
  for (const closes of [false, true]) {
    project.settings.autoclose_referenced_issues = closes;
    await forge.closeIssue(issue.iid);
    expect(issue.state).toBe(closes ? "closed" : "opened");
  }
});
