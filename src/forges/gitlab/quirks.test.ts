import { execFile } from "node:child_process";
import { join } from "node:path";
import { promisify } from "node:util";
import fc from "fast-check";
import { expect, test } from "vitest";
import { FORK_ID, tokenOf, USERS } from "../../../test/gitlab/names.ts";
import { mergeOf, withRequest } from "../../../test/gitlab/with-request.ts";
import { asWritten, withoutQuickActions } from "./text.ts";

const [, AUTHOR] = USERS;

const passed = { state: "success", description: "Passed" } as const;

test("a line that looks like a quick action stays text", async () => {
  const { forge, project, request, push } = await withRequest();
  const body = "/merge\nsee\n```\n/close\n/usr/bin/env: missing\n```\n/LABEL ~x";
  const thread = { kind: "request", number: request.number } as const;
  const comment = await forge.addComment(thread, body);
  await forge.editComment(thread, comment.id, `${body}\n/appr\rove`);
  push({ "b.txt": "b" }, "other");
  const other = await forge.openRequest({ branch: "other", target: "main", title: "Other", body, draft: false });
  const updated = await forge.updateRequest(request.number, { body });
  expect(project.quickActions).toEqual([]);
  expect([comment.body, other.body, updated.body]).toEqual([body, body, body]);
  expect(project.requests[0].description).toContain("\n/usr/bin/env");
  expect((await forge.listComments(thread)).map((c) => c.body)).toEqual([`${body}\n/approve`]);
});

test("no text keeps a command at the start of a line, and all text reads back", () => {
  const text = fc.array(fc.constantFrom("/", "close", "\n", "\r", " ", "```", "x")).map((parts) => parts.join(""));
  const holds = (written) => {
    expect(withoutQuickActions(written)).not.toMatch(/^\/close(\s|$)/m);
    expect(asWritten(withoutQuickActions(written))).toBe(written.replaceAll("\r", "").trimEnd());
  };
  fc.assert(fc.property(text, holds), { seed: 5, numRuns: 500 });
});

test("required jobs are judged without the gate's own status", async () => {
  const { forge, project, request } = await withRequest({ ".gitlab-ci.yml": "" });
  const checks = async () => (await forge.readiness(request)).checks;
  expect(await checks()).toEqual([]);
  project.settings.only_allow_merge_if_pipeline_succeeds = true;
  project.addPipeline({ sha: project.repository.tip(), ref: "cart", status: "success" });
  expect(await checks()).toEqual([{ name: "pipeline", state: "pending" }]);

  const pipeline = project.addPipeline({ sha: request.head, ref: "cart", status: "failed" });
  expect(await checks()).toEqual([{ name: "pipeline", state: "failure" }]);
  project.addJob(pipeline, { name: "lint", status: "failed", allow_failure: true });
  project.addJob(pipeline, { name: "unit", status: "failed" });
  expect(await checks()).toEqual([{ name: "unit", state: "failure" }]);
  project.addJob(pipeline, { name: "unit", status: "success" });
  await forge.setStatus(request.head, { state: "failure", description: "Failed" });
  expect(project.pipelineStatus(pipeline)).toBe("failed");
  expect(await checks()).toEqual([{ name: "unit", state: "success" }]);
});

test("the gate's status does not hide a failed merged-results pipeline", async () => {
  const { forge, project, request } = await withRequest({ ".gitlab-ci.yml": "" });
  project.settings.only_allow_merge_if_pipeline_succeeds = true;
  const sha = project.repository.merge(project.repository.tip(), request.head, "Merged result");
  const pipeline = project.addPipeline({ sha, ref: "refs/merge-requests/1/merge", source: "merge_request_event" });
  project.addJob(pipeline, { name: "unit", status: "failed" });
  await forge.setStatus(request.head, passed);
  expect((await forge.readiness(request)).checks).toEqual([{ name: "unit", state: "failure" }]);
});

test("a project without CI can require the gate's status alone", async () => {
  const { forge, project, request } = await withRequest();
  project.settings.only_allow_merge_if_pipeline_succeeds = true;
  expect((await forge.readiness(request)).checks).toEqual([]);
  expect(await forge.merge(1, mergeOf(request))).toEqual({
    kind: "refused",
    words: expect.stringContaining("ci_must_pass"),
  });
  await forge.setStatus(request.head, passed);
  expect(await forge.merge(1, mergeOf(request, "squash"))).toEqual({
    kind: "merged",
    commit: project.repository.tip(),
  });
});

test("a fork's head gets a status, and its branch is not taken for this project's", async () => {
  const { forge, project } = await withRequest();
  const sha = project.repository.commit(project.repository.tip(), { "fork.txt": "x" });
  project.openRequest(AUTHOR, { source_branch: "cart", target_branch: "main", title: "From a fork" }, sha, FORK_ID);
  for (const _ of [1, 2]) await forge.setStatus(sha, { state: "pending", description: "é".repeat(300) });
  expect(project.statuses).toMatchObject([{ sha, name: "slipway", status: "pending", ref: forge.headRef(2) }]);
  expect((await forge.listRequests({ state: "open", branch: "cart" })).map((r) => r.number)).toEqual([1]);
  expect((await forge.readRequest(2)).editableFork).toBeUndefined();
  project.requests[1].allow_collaboration = true;
  expect((await forge.readRequest(2)).editableFork).toBe("author/shop");
});

test("lists pass 100 items, and a label called None is a label", async () => {
  const { forge, project } = await withRequest();
  for (let n = 1; n <= 230; n++)
    project.open(project.issues, AUTHOR, { title: `${n}`, labels: n === 3 ? "None" : undefined });
  expect(await forge.listIssues({ state: "open" })).toHaveLength(230);
  expect(await forge.listIssues({ state: "all", label: "None" })).toMatchObject([{ number: 3, body: "" }]);
});

test("access levels decide who may push and merge, over git as in the report", async () => {
  const { world, forge, as, protect, canonical, request, project } = await withRequest();
  protect("ma*", 0, 40);
  expect(await forge.branchRules("main")).toMatchObject({
    againstPush: [expect.stringContaining("protected")],
    againstMerge: [],
    unknown: [],
  });
  expect((await as("author").branchRules("main")).unknown).toContainEqual(expect.stringContaining("Allowed to merge"));
  expect(await as("author").merge(1, mergeOf(request))).toEqual({
    kind: "refused",
    words: "this account may not merge into main",
  });

  const clone = join(world.root, "clone");
  const git = (cwd, ...args) => promisify(execFile)("git", args, { cwd, env: world.env });
  await git(world.root, "clone", canonical.replace("//", `//oauth2:${tokenOf("gate")}@`), clone);
  await git(clone, "fetch", "origin", forge.headRef(1));
  await expect(git(clone, "push", "origin", `${request.head}:main`)).rejects.toThrow("not allowed to push");
  protect("main", { user_id: 1, access_level: null }, 0);
  expect((await forge.branchRules("main")).againstPush).toEqual([]);
  await git(clone, "push", "origin", `${request.head}:main`);
  expect((await forge.concludeRequest(1, request.head)).state).toBe("merged");

  project.rules.branches = [];
  protect("main", 0, 0);
  const rules = await forge.branchRules("main");
  expect([rules.againstPush.length, rules.againstMerge.length]).toEqual([1, 1]);

  project.rules.push = { reject_unsigned_commits: true };
  await git(clone, "commit", "--allow-empty", "-m", "Unsigned");
  await expect(git(clone, "push", "origin", "HEAD:other")).rejects.toThrow("must be signed");
});

test("a request that landed as a squash is closed", async () => {
  const { forge, project, request } = await withRequest();
  const { repository } = project;
  const commit = repository.merge(repository.tip(), request.head, "Cart", true);
  repository.git("update-ref", "refs/heads/main", commit);
  project.refresh();
  expect((await forge.readRequest(1)).state).toBe("open");
  expect((await forge.concludeRequest(1, commit)).state).toBe("closed");
});
