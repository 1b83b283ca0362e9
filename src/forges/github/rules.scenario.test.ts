import { expect, test } from "vitest";
import { ACTIONS_APP, addAnalysis, addWorkflowRun } from "../../../test/github/scans.ts";
import { withRequest } from "../../../test/github/set-up.ts";

const READY = { unapproved: undefined, checks: [] };
const holding = (text) => expect.stringContaining(text);
const needing = (contexts, more = {}) => ({
  type: "required_status_checks",
  parameters: { required_status_checks: contexts.map((one) => (one.context ? one : { context: one })), ...more },
});

/** "gate" may bypass the one ruleset, and "reviewer" may not. */
async function withRules() {
  const given = await withRequest("tax");
  const { github, as, forge, call } = given;
  return {
    ...given,
    rule: (...rules) => github.rulesets.splice(0, 1, { id: 1, branch: "main", bypass: { gate: "always" }, rules }),
    readiness: async (by = forge) => by.readiness(await by.readRequest(1)),
    refusal: () => as("reviewer").merge(1, call),
  };
}

test("required workflows, code scanning and deployments hold an account that may bypass them", async () => {
  const { github, request, rule, readiness, refusal } = await withRules();
  const path = ".github/workflows/audit.yml";
  const tool = { tool: "CodeQL", alerts_threshold: "errors", security_alerts_threshold: "high_or_higher" };
  rule(
    { type: "workflows", parameters: { workflows: [{ path, repository_id: 77 }] } },
    { type: "code_scanning", parameters: { code_scanning_tools: [tool] } },
    { type: "required_deployments", parameters: { required_deployment_environments: ["staging"] } },
  );
  const states = async () => (await readiness()).checks.map(({ state }) => state).join();
  const deploy = (sha, state) => github.deployments.push({ id: github.nextId(), sha, environment: "staging", state });
  const alert = (number, ref, found) => github.alerts.push({ number, ref, rule: found, tool: { name: "CodeQL" } });
  for (const language of ["js", "go"]) addAnalysis(github, undefined, language);
  // The request's own file of that name, one language of two, and another commit.
  addWorkflowRun(github, request.head, { path });
  addAnalysis(github, 1, "js");
  deploy(github.repository.tip(), "success");
  expect((await readiness()).checks).toEqual([
    { name: `workflow ${path}`, state: "pending" },
    { name: "deployment to staging", state: "pending" },
    { name: "code scanning by CodeQL", state: "pending" },
  ]);

  addWorkflowRun(github, request.head, { path, isRequired: true, conclusion: "failure" });
  deploy(request.head, "error");
  addAnalysis(github, 1, "go");
  for (const ref of ["refs/heads/main", "refs/pull/1/merge"]) alert(1, ref, { severity: "error" });
  alert(2, "refs/pull/1/merge", { severity: "warning" });
  alert(3, "refs/pull/1/merge", { severity: "warning", security_severity_level: "high" });
  expect(await states()).toBe("failure,failure,failure");
  expect(await refusal()).toMatchObject({ kind: "refused" });
  expect(github.calls.filter(({ url }) => url.pathname.endsWith("/graphql"))).toEqual([]);

  addWorkflowRun(github, request.head, { path, isRequired: true });
  deploy(request.head, "success");
  github.alerts.pop();
  expect(await states()).toBe("success,success,success");
  github.repository.push({ "b.txt": "b\n" }, "tax");
  expect(await states()).toBe("pending,pending,pending");
});

test("threads, code owners, the last push and stale approvals count, in rulesets and classic protection", async () => {
  const { github, as, forge, rule, readiness, review, refusal } = await withRules();
  const { pull } = github.pull(1);
  const reviews = (parameters) =>
    rule({ type: "pull_request", parameters: { required_approving_review_count: 0, ...parameters } });
  pull.threads = Array.from({ length: 102 }, (_, index) => ({ isResolved: index % 101 > 0 }));
  const unresolved = { ...READY, blocked: "2 review threads are unresolved" };
  reviews({});
  expect(await readiness()).toEqual(READY);
  reviews({ required_review_thread_resolution: true });
  expect(await readiness()).toEqual(unresolved);
  expect(await refusal()).toMatchObject({ words: holding("conversation") });
  rule();
  github.protections.main = { required_conversation_resolution: { enabled: true }, deployments: ["live"] };
  expect(await readiness()).toEqual(unresolved);
  const checks = [{ name: "deployment to live", state: "pending" }];
  expect(await readiness(as("owner"))).toEqual({ ...unresolved, checks });
  github.protections = {};

  pull.codeOwner = "owner";
  reviews({ require_code_owner_review: true, require_last_push_approval: true });
  expect((await readiness()).unapproved).toBe("a code owner's approval is missing");
  await review("owner", "APPROVE");
  expect(await readiness()).toEqual(READY);
  github.repository.push({ "b.txt": "b\n" }, "tax");
  github.notice("reviewer");
  await review("reviewer", "APPROVE");
  expect((await readiness()).unapproved).toContain("last push");
  await review("owner", "APPROVE");
  reviews({ required_approving_review_count: 1, dismiss_stale_reviews_on_push: true });
  expect(await readiness()).toEqual(READY);
  const approved = pull.head;
  github.repository.push({ "c.txt": "c\n" }, "tax");
  expect((await readiness()).unapproved).toBe("0 of 1 approvals");

  // Had the gate made that push, only an account that lands past the rule keeps the approvals, and only unopposed.
  const afterMove = async (by) => (await by.readiness(await by.readRequest(1), approved)).unapproved;
  expect(await afterMove(forge)).toBeUndefined();
  for (const by of [as("reviewer"), as("gate", { landing: "merge" })])
    expect(await afterMove(by)).toBe("0 of 1 approvals");
  await review("owner", "REQUEST_CHANGES");
  expect(await afterMove(forge)).toBe("owner asked for changes");
});

test("a rule that Slipway cannot judge is left to GitHub or stops the landing, and is never skipped", async () => {
  const { github, as, withToken, forge, rule, readiness, refusal } = await withRules();
  rule({ type: "moon_phase" });
  const unknown = "main has the rule moon_phase, which Slipway does not know";
  for (const by of [forge, as("reviewer")]) expect((await readiness(by)).blocked).toBe(unknown);
  expect(await forge.branchRules("main")).toMatchObject({
    againstPush: [`${unknown}.`],
    againstMerge: [`${unknown}.`],
  });

  rule({ type: "code_quality", isBroken: true });
  expect((await readiness()).blocked).toContain("code_quality, which only GitHub can judge");
  expect(await readiness(as("reviewer"))).toEqual(READY);
  expect(await refusal()).toMatchObject({ kind: "refused" });
  github.rulesets[0].bypass.gate = "pull_requests_only";
  expect(await readiness()).toEqual(READY);
  expect((await readiness(as("gate", { landing: "merge" }))).blocked).toContain("code_quality");

  rule();
  github.protections.main = { lock_branch: { enabled: true }, allow_deletions: { enabled: true } };
  expect((await readiness(as("owner"))).blocked).toBe("main is locked");
  github.protections.main = { moon_phase: { enabled: true } };
  expect((await readiness(as("owner"))).blocked).toBe(unknown);
  const narrow = withToken(github.newToken("owner", { permissions: ["contents", "pull_requests"] }));
  github.protections.main = { required_conversation_resolution: { enabled: true } };
  expect(await narrow.branchRules("main")).toMatchObject({
    againstPush: [],
    unknown: [holding("Administration: read")],
  });
  expect(await readiness(narrow)).toEqual(READY);
  github.pull(1).pull.threads = [{ isResolved: false }];
  expect((await readiness(narrow)).blocked).toContain("Administration: read");
});

test("styles, signing and being up to date are told apart, whatever the account may bypass", async () => {
  const { github, as, forge, request, call, rule, readiness, refusal } = await withRules();
  github.settings.allow_squash_merge = false;
  expect((await forge.branchRules("main")).refusedStyles).toEqual({
    push: {},
    merge: { squash: holding('"Allow squash merging"') },
  });
  github.settings.allow_squash_merge = true;
  rule(
    { type: "pull_request", parameters: { allowed_merge_methods: ["merge", "squash"] } },
    { type: "required_linear_history" },
    { type: "required_signatures" },
    needing(["slipway"], { strict_required_status_checks_policy: true }),
  );
  const refused = { merge: holding("linear history"), rebase: holding("Allowed merge methods") };
  expect(await forge.branchRules("main")).toEqual({
    againstPush: [],
    againstMerge: [],
    unknown: [],
    refusedStyles: { push: refused, merge: refused },
    needsSigning: holding("Require signed commits"),
    mergesOnlySigned: true,
    needsUpToDate: true,
    readsAsMerged: "ancestry",
  });
  expect(await readiness()).toEqual(READY);
  expect((await readiness(as("gate", { landing: "merge" }))).blocked).toContain("has no verified signature");
  expect(await as("reviewer").merge(1, { ...call, style: "squash" })).toMatchObject({ words: holding("signatures") });
  rule({ type: "required_signatures" });
  expect((await forge.branchRules("main")).refusedStyles.push).toEqual({ merge: holding("may bypass") });

  rule();
  github.protections.main = {
    required_linear_history: { enabled: true },
    required_status_checks: { contexts: ["slipway"], strict: true },
  };
  expect((await forge.branchRules("main")).refusedStyles.push).toEqual({ merge: holding("linear history") });
  expect((await as("owner").branchRules("main")).needsUpToDate).toBe(true);
  await forge.setStatus(request.head, { state: "success", description: "Passes" });
  github.repository.push({ "b.txt": "b\n" });
  expect(await refusal()).toMatchObject({ kind: "behind" });
});

test("a fine-grained token reads Actions jobs for check runs, and what a token lacks is named", async () => {
  const { github, withToken, request, rule, readiness } = await withRules();
  const permissions = ["contents", "pull_requests", "statuses"];
  const fine = (user, ...more) => withToken(github.newToken(user, { permissions: [...permissions, ...more] }));
  rule(
    needing([
      { context: "build", integration_id: ACTIONS_APP },
      { context: "scan", integration_id: 7 },
    ]),
  );
  expect((await fine("gate").branchRules("main")).againstPush).toEqual([holding("permission actions=read")]);
  await expect(readiness(fine("gate"))).rejects.toMatchObject({
    code: "forge_denied",
    message: holding("actions=read"),
  });

  const forge = fine("gate", "actions");
  expect(await forge.branchRules("main")).toMatchObject({
    againstPush: [],
    unknown: [holding("cannot read check runs")],
  });
  addWorkflowRun(github, request.head, { jobs: { build: "failure" } });
  expect((await readiness(forge)).checks[0]).toEqual({ name: "build", state: "failure" });
  addWorkflowRun(github, request.head, { jobs: { build: "success", scan: "success" } });
  const build = { name: "build", state: "success" };
  expect((await readiness(forge)).checks).toEqual([build, { name: holding("fine-grained token"), state: "pending" }]);
  expect((await readiness(fine("reviewer", "actions"))).checks).toEqual([build, { name: "scan", state: "success" }]);

  const classic = withToken(github.newToken("gate", { scopes: ["repo"] }));
  expect((await classic.branchRules("main")).unknown).toEqual([holding("`workflow`")]);
});

test("of a stack, only the lowest request lands, and only by push", async () => {
  const { github, as, readiness, refusal } = await withRules();
  const { pull } = github.pull(1);
  pull.stack = { base: { ref: "main" } };
  expect(await readiness()).toEqual(READY);
  expect(await refusal()).toMatchObject({ kind: "refused" });
  expect((await readiness(as("gate", { landing: "merge" }))).blocked).toContain("part of a stack");
  github.repository.push({ "b.txt": "b\n" }, "below");
  pull.target = "below";
  expect((await readiness()).blocked).toContain("stacked on below");
});
