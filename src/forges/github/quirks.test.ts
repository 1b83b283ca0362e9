import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { addPull } from "../../../test/github/pulls.ts";
import { tokenOf } from "../../../test/github/server.ts";
import { SITE, withRequest } from "../../../test/github/set-up.ts";
import { failure } from "../../../test/github/state.ts";
import { Reply } from "../../../test/stand-in/server.ts";
import { createGitHub } from "./adapter.ts";

const reviewsRule = (count) => ({ required_approving_review_count: count });

test("github.com has an API host of its own, and an API version in which a request does not name its merge", async () => {
  const { github, call } = await withRequest();
  github.apiVersions = ["2026-03-10"];
  const asked = [];
  const forge = createGitHub({
    site: { ...SITE, url: "https://github.com" },
    token: tokenOf("gate"),
    fetch(url, init) {
      asked.push(url);
      return fetch(`${github.url}/api/v3${new URL(url as string).pathname}`, init);
    },
  });
  expect(await forge.account()).toBe("gate");
  expect(asked).toEqual(["https://api.github.com/user"]);
  await forge.merge(1, call);
  const mergeCommit = github.repository.tip();
  github.repository.push({ "b.txt": "b\n" });
  expect(await forge.readRequest(1)).toMatchObject({ state: "merged", mergeCommit });
});

test("requests are not issues, and a trial merge is not a merge", async () => {
  const { github, forge, request } = await withRequest();
  for (let count = 0; count < 120; count++) github.addIssue("author", { title: "Bug", labels: count ? [] : ["a, b"] });
  expect(await forge.listIssues({ state: "open" })).toHaveLength(120);
  expect(await forge.listIssues({ state: "open", label: "a, b" })).toMatchObject([{ number: 2, body: "" }]);
  await expect(forge.readIssue(1)).rejects.toMatchObject({ code: "forge_not_found" });
  expect(await forge.readRequest(1)).toMatchObject({ state: "open", mergeCommit: null });
  addPull(github, "visitor", { title: "Mine", head: request.branch, base: "main" }, request.head, "acme/fork");
  expect(await forge.listRequests({ state: "open", branch: request.branch })).toMatchObject([{ number: 1 }]);
  expect(await forge.readRequest(122)).toMatchObject({ fromFork: true });
  await forge.updateRequest(1, { draft: true });
  expect(await forge.readRequest(1)).toMatchObject({ draft: true, title: "Tax" });
});

test("approvals count under hidden classic protection and under rulesets, from writers only", async () => {
  const { github, as, forge, request, review } = await withRequest();
  const unapproved = async (by = forge) => (await by.readiness(request)).unapproved;
  github.protections.main = { required_pull_request_reviews: reviewsRule(1) };
  await review("visitor", "APPROVE");
  expect(await unapproved()).toBe("a required approval is missing");
  expect(await unapproved(as("owner"))).toBe("0 of 1 approvals");
  await review("reviewer", "REQUEST_CHANGES");
  await review("reviewer", "COMMENT");
  expect(await unapproved()).toBe("reviewer asked for changes");
  await review("reviewer", "APPROVE");
  await review("visitor", "REQUEST_CHANGES");
  expect(await unapproved()).toBeUndefined();
  github.rulesets.push({ id: 1, branch: "main", rules: [{ type: "pull_request", parameters: reviewsRule(2) }] });
  expect(await unapproved()).toBe("1 of 2 approvals");
});

test("required checks come from both kinds of rule, and from statuses and check runs", async () => {
  const { github, forge, request } = await withRequest();
  github.protections.main = { required_status_checks: { contexts: ["slipway", "lint", "both"] } };
  const required_status_checks = [{ context: "build", integration_id: 7 }, { context: "docs" }, { context: "lint" }];
  const rules = [{ type: "required_status_checks", parameters: { required_status_checks } }];
  github.rulesets.push({ id: 1, branch: "main", rules });
  const status = (context, state) => github.api("POST", `/statuses/${request.head}`, { context, state });
  const run = (name, conclusion, app = 7) =>
    github.runs.push({
      id: github.nextId(),
      head_sha: request.head,
      name,
      status: "completed",
      conclusion,
      app: { id: app },
    });
  await status("lint", "error");
  for (const name of ["lint", "both", "build"]) await status(name, "success");
  run("both", "timed_out");
  run("build", "success", 8);
  for (let count = 0; count < 100; count++) run(`optional ${count}`, "failure");
  run("docs", "skipped");
  expect((await forge.readiness(request)).checks).toEqual([
    { name: "lint", state: "success" },
    { name: "both", state: "failure" },
    { name: "build", state: "pending" },
    { name: "docs", state: "success" },
  ]);
});

test("branch rules depend on who asks", async () => {
  const { github, as, forge, answerOnce } = await withRequest();
  const NONE = {
    againstPush: [],
    againstMerge: [],
    unknown: [],
    refusedStyles: { push: {}, merge: {} },
    needsUpToDate: false,
    readsAsMerged: "ancestry",
  };
  const REQUESTS_ONLY = ["main takes changes only through a pull request."];
  answerOnce("/rules/branches/main", () => failure(403, "Upgrade to GitHub Pro to enable this feature."));
  expect(await forge.branchRules("main")).toEqual(NONE);
  github.protections.main = { required_pull_request_reviews: reviewsRule(1) };
  expect(await forge.branchRules("main")).toEqual({ ...NONE, unknown: [expect.stringContaining("administrator")] });
  expect(await as("owner").branchRules("main")).toEqual(NONE);
  github.protections.main.enforce_admins = { enabled: true };
  expect(await as("owner").branchRules("main")).toEqual({ ...NONE, againstPush: REQUESTS_ONLY });
  github.protections = {};
  const bypass = { author: "always", reviewer: "pull_requests_only" };
  github.rulesets.push({ id: 1, branch: "main", bypass, rules: [{ type: "update" }, { type: "deletion" }] });
  const barred = [expect.stringContaining("bypass")];
  expect(await forge.branchRules("main")).toEqual({ ...NONE, againstPush: barred, againstMerge: barred });
  expect(await as("reviewer").branchRules("main")).toEqual({ ...NONE, againstPush: barred });
  expect(await as("author").branchRules("main")).toEqual(NONE);
});

test("a status fits, and a rate limit sent as 403 is never a missing right", async () => {
  const { github, forge, request, answerOnce } = await withRequest();
  const limit = { message: "You have exceeded a secondary rate limit." };
  answerOnce(request.head, () => new Reply(403, limit, { "retry-after": "0" }));
  await forge.setStatus(request.head, { state: "failure", description: `🚢${"x".repeat(200)}` });
  expect(github.statuses.map(({ description }) => description.length)).toEqual([140]);
  answerOnce("/rules/branches/main", () => new Reply(403, limit));
  github.protections.main = {};
  await expect(forge.readiness(request)).rejects.toMatchObject({ code: "forge_unreachable" });
});

test("a merge that loses a race is repeated only while the base stays put", async () => {
  const { github, forge, answerOnce, call } = await withRequest();
  const race = failure(405, "Base branch was modified. Review and try the merge again.");
  answerOnce("/merge", () => {
    github.repository.push({ "b.txt": "b\n" });
    return race;
  });
  expect(await forge.merge(1, call)).toEqual({ kind: "refused", words: "main moved during the merge call" });
  answerOnce("/merge", () => race);
  expect(await forge.merge(1, call)).toEqual({ kind: "merged", commit: github.repository.tip() });
});

test("a push after the label shows in the branch's activity, and a pushed squash closes its request", async () => {
  const { github, forge, request } = await withRequest();
  const { repository } = github;
  await github.api("POST", "/issues/1/labels", { labels: ["Land"] });
  expect(await forge.labelledAfterPush(request, "land")).toBe(true);
  const head = repository.push({ "a.txt": "later\n" }, request.branch);
  expect(await forge.labelledAfterPush(await forge.readRequest(1), "land")).toBe(false);
  const squash = repository.merge(repository.tip(), head, "Squash", true);
  repository.git("update-ref", "refs/heads/main", squash);
  expect(await forge.concludeRequest(1, squash)).toMatchObject({ state: "closed" });
});

test("a request reads as merged once git pushes its head to a target that allows it", async () => {
  const { github, forge, request, review } = await withRequest();
  const remote = `${github.url.replace("//", `//gate:${tokenOf("gate")}@`)}/${github.slug}.git`;
  const cwd = join(github.repository.path, "..");
  const git = (...args) => promisify(execFile)("git", args, { cwd, env: github.repository.env });
  await git("clone", "-q", remote, "clone");
  const push = () => git("-C", "clone", "push", "origin", `${request.head}:main`);
  github.protections.main = { required_pull_request_reviews: reviewsRule(1) };
  await expect(push()).rejects.toThrow("GH006");
  await review("reviewer", "APPROVE");
  await push();
  expect(await forge.concludeRequest(1, request.head)).toMatchObject({ state: "merged", mergeCommit: request.head });
});
