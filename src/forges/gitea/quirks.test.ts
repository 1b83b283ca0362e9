import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { forgeProxy } from "../../../test/forge-proxy.ts";
import { giteaRepository, giteaServer } from "../../../test/gitea.ts";
import { createWorld } from "../../../test/world.ts";
import { Git } from "../../git/git.ts";
import { connect } from "../connection.ts";
import { forgeAt, openForge, tokenFor } from "../open.ts";
import { siteAt } from "../site.ts";
import { unknownSettings } from "./protection.ts";

const DEFINITIONS = {
  User: "User",
  Label: "Label",
  GiteaIssue: "Issue",
  Side: "PRBranchInfo",
  Pull: "PullRequest",
  GiteaComment: "Comment",
  TimelineEvent: "TimelineComment",
  Review: "PullReview",
  Status: "CommitStatus",
  Branch: "Branch",
  Protection: "BranchProtection",
  Repository: "Repository",
  MergeForm: "MergePullRequestOption",
  PullForm: "EditPullRequestOption",
};

test("every setting of this Gitea's branch rules is known", async () => {
  const { definitions } = await (await fetch(`${(await giteaServer()).url}/swagger.v1.json`)).json();
  expect(unknownSettings(definitions.BranchProtection.properties)).toEqual([]);
});

test("the hand-written types name only calls and fields that the server describes", async () => {
  const swagger = await (await fetch(`${(await giteaServer()).url}/swagger.v1.json`)).json();
  const source = readFileSync(new URL("paths.ts", import.meta.url), "utf8");
  const membersOf = (name) => new RegExp(`interface ${name} [^{]*{(.*?)\n}`, "s").exec(source)[1];
  for (const [name, definition] of Object.entries(DEFINITIONS)) {
    const fields = membersOf(name).match(/(?<=^ {2})\w+/gm);
    expect(Object.keys(swagger.definitions[definition].properties), name).toEqual(expect.arrayContaining(fields));
  }
  for (const entry of membersOf("Paths").split('\n  "').slice(1)) {
    const [path] = entry.split('"');
    const methods = entry.match(/\b(get|post|patch|delete)(?=:)/g);
    expect(Object.keys(swagger.paths[path] ?? {}), path).toEqual(expect.arrayContaining(methods));
  }
});

test("patterns of checks, what blocks a request, the order of label and push, and a repository without manual merges", async () => {
  const world = createWorld();
  const { api, canonical, path, push, label, slug, url } = await giteaRepository(world);
  const git = new Git(world.env, { cwd: path });
  const forge = await forgeAt(world.host(), git, await siteAt(world.host(), canonical));
  const head = push({ a: "1" }, "one");
  const request = await forge.openRequest({ branch: "one", target: "main", title: "One", body: "", draft: false });
  await label(request.number, "land");
  expect(await forge.labelledAfterPush(request, "land")).toBe(true);
  await expect(forge.readIssue(request.number)).rejects.toMatchObject({ code: "forge_not_found" });

  const rule = { rule_name: "main", enable_push: true, enable_status_check: true };
  await api("POST", "branch_protections", { ...rule, status_check_contexts: ["ci*(push)", "lint"] });
  await api("POST", `statuses/${head}`, { context: "ci / test (push)", state: "success" });
  await api("POST", `pulls/${request.number}/reviews`, { event: "REQUEST_CHANGES", body: "No" }, "reviewer");
  expect(await forge.readiness(request)).toEqual({
    unapproved: "reviewer asked for changes",
    checks: [
      { name: "ci / test (push)", state: "success" },
      { name: "lint", state: "pending" },
    ],
  });

  const { number: issue } = await api("POST", "issues", { title: "First this" });
  const [owner, repo] = slug.split("/");
  await api("POST", `issues/${request.number}/dependencies`, { owner, repo, index: issue });
  expect((await forge.readiness(request)).blocked).toBe(`it depends on #${issue}, which is open`);
  for (let count = 0; count < 2; count++) await forge.closeIssue(issue);
  await api("PUT", "collaborators/gate", { permission: "admin" });
  await api("PATCH", "branch_protections/main", { block_on_official_review_requests: true });
  await api("POST", `pulls/${request.number}/requested_reviewers`, { reviewers: ["author"] });
  const awaited = { blocked: undefined, unapproved: "a review that was asked for is still to come" };
  expect(await forge.readiness(request)).toMatchObject(awaited);

  const proxy = await forgeProxy(url);
  proxy.interfere(async (_call, forward) => {
    const reply = await forward();
    return { ...reply, body: reply.body.replace('"rule_name"', '"block_on_fridays":true,"rule_name"') };
  });
  const later = await forgeAt(world.host(), git, { ...(await siteAt(world.host(), canonical)), url: proxy.url });
  expect((await later.readiness(request)).blocked).toContain("block_on_fridays, which Slipway does not know");

  await api("PATCH", "", { has_pull_requests: true, allow_manual_merge: false });
  world.git(path, "fetch", "-q");
  world.git(path, "push", "-q", "origin", `${head}:main`);
  expect((await forge.concludeRequest(request.number, head)).state).toBe("closed");
});

test("a repository that only detects manual merges gets the time to do so", async () => {
  const world = createWorld();
  const { api, canonical, path, push } = await giteaRepository(world);
  await api("PATCH", "", { has_pull_requests: true, allow_manual_merge: false, autodetect_manual_merge: true });
  const forge = await forgeAt(world.host(), new Git(world.env, { cwd: path }), await siteAt(world.host(), canonical));
  const head = push({ a: "1" }, "one");
  const { number } = await forge.openRequest({ branch: "one", target: "main", title: "One", body: "", draft: false });
  world.git(path, "fetch", "-q");
  world.git(path, "merge", "-q", "--no-ff", "--no-edit", head);
  world.git(path, "push", "-q", "origin", "main");
  expect((await forge.concludeRequest(number, world.git(path, "rev-parse", "HEAD"))).state).toBe("merged");
});

test("labelled requests are listed in a few calls, and one that Gitea fails to describe is read again", async () => {
  const world = createWorld();
  const { canonical, path, push, label, url } = await giteaRepository(world);
  const site = await siteAt(world.host(), canonical);
  const proxy = await forgeProxy(url);
  const token = await tokenFor(world.host(), new Git(world.env, { cwd: path }), site);
  const forge = await openForge(connect({ ...site, url: proxy.url }, token));
  for (const branch of ["one", "two", "three"]) {
    push({ [branch]: "" }, branch);
    const { number } = await forge.openRequest({ branch, target: "main", title: branch, body: "", draft: false });
    if (branch !== "two") await label(number, "land");
  }
  const labelled = async () => (await forge.listRequests({ state: "open", label: "land" })).map(({ title }) => title);
  proxy.interfere();
  expect(await labelled()).toEqual(["three", "one"]);
  expect(proxy.calls.filter((call) => /pulls\/\d/.test(call.path))).toEqual([]);

  function loseRequest(times) {
    proxy.interfere(async (call, forward) => {
      const reply = await forward();
      if (!call.path.includes("/pulls") || times-- <= 0) return reply;
      const found = JSON.parse(reply.body);
      const kept = Array.isArray(found) ? found.map((pull) => (pull.number === 1 ? null : pull)) : null;
      return { ...reply, body: JSON.stringify(kept) };
    });
  }
  loseRequest(1);
  expect(await forge.readRequest(1)).toMatchObject({ title: "one" });
  loseRequest(1);
  expect(await forge.listRequests({ state: "open", branch: "one" })).toHaveLength(1);
  loseRequest(Infinity);
  expect(await labelled()).toEqual(["three"]);
  await expect(forge.readRequest(1)).rejects.toMatchObject({ code: "forge_unreachable" });
});
