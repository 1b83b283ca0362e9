// A change on a repository that takes only up-to-date, approved, signed squashes that have passed the check "ci".
import { rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scripted, until } from "../../../test/changes.ts";
import { addWorkflowRun } from "../../../test/github/scans.ts";
import { startGitHub, tokenOf } from "../../../test/github/server.ts";
import { cloneWith } from "../../../test/github/set-up.ts";
import { USERS } from "../../../test/gitlab/names.ts";
import { cloneAsGate, startGitLab } from "../../../test/gitlab/server.ts";
import { serve } from "../../../test/server.ts";
import { createSigningKey, useSigningKey } from "../../../test/signing.ts";
import { createWorld, policy } from "../../../test/world.ts";
import { changeById } from "../../store/apps/changes.ts";
import { labelRecord } from "../../store/queue/labels.ts";
import { changeView } from "../view.ts";

const SQUASH = '[landing]\nstyle = "squash"\n';
const SIGN = "[landing]\nsign = true\n";
const forgeAt = (kind, url) => `[[forge]]\nkind = "${kind}"\nurl = "${url}"\npoll = "500ms"\n`;

function team() {
  const world = createWorld();
  const [host, key] = [world.host(), join(world.root, "signing-key")];
  const publicKey = createSigningKey(key);
  useSigningKey(world, key);
  const row = () => changeById(host, 1);
  async function reaches(words) {
    const now = ({ failure, stoppedFor, forgeWait, state }) => failure?.summary ?? stoppedFor ?? forgeWait ?? state;
    await expect.poll(() => (row().endedAt ? words : now(row()))).toContain(words);
    expect(now(row())).toContain(words);
    return changeView(host, row());
  }
  return { world, host, publicKey, row, reaches };
}

test("on a loopback GitHub, a change made over HTTP outlasts a pause, a label and a dismissed approval, and is merged", async () => {
  const { world, host, publicKey, row, reaches } = team();
  const github = await startGitHub(world, { "slipway.toml": policy("true", `${SQUASH}approval = ["t1.txt"]\n`) });
  const { repository, limits } = github;
  const reviews = {
    required_approving_review_count: 1,
    dismiss_stale_reviews_on_push: true,
    allowed_merge_methods: ["squash"],
  };
  const checks = { strict_required_status_checks_policy: true, required_status_checks: [{ context: "ci" }] };
  // The checks bar a push. The bypass would let the merge call pass over a dismissed approval.
  github.rulesets.push(
    { id: 1, branch: "main", bypass: { gate: "always" }, rules: [{ type: "pull_request", parameters: reviews }] },
    {
      id: 2,
      branch: "main",
      rules: [{ type: "required_status_checks", parameters: checks }, { type: "required_signatures" }],
    },
  );
  github.addSigningKey(publicKey);
  const forge = `${forgeAt("github", github.url)}label = "land"\n`;
  const tasks = { t1: `${until("go")}; echo work > t1.txt` };
  scripted(world, { tasks, more: forge });
  const path = await cloneWith(world, github);
  await world.ok(world.root, "rig", "add", path, "--name", "shop");
  const { api } = await serve(world);
  const create = () => api("POST", "/v1/rigs/shop/changes", { goal: "Do the work", request: true });
  expect((await create()).error).toMatchObject({ code: "signing_required" });
  const { raise } = scripted(world, { tasks, more: forge + SIGN });
  expect((await create()).status).toBe(201);

  limits.spend(tokenOf("gate"), "core", 5000);
  raise("go");
  await reaches("the forge's pause to end");
  limits.shift(2 * 3_600_000);
  rmSync(join(host.paths.state, "forge-limits"), { recursive: true });
  await reaches("approval: 0 of 1");

  const { pull } = github.pull(1);
  const approve = () => github.api("POST", "/pulls/1/reviews", { event: "APPROVE" }, "reviewer");
  const pass = () => addWorkflowRun(github, pull.head, { jobs: { ci: "success" } });
  const moved = repository.push({ "other.txt": "other\n" });
  pass();
  await approve();
  await expect.poll(() => row().failure ?? row().stoppedFor).toBe("landing");
  await github.api("POST", "/issues/1/labels", { labels: ["land"] });
  await expect.poll(() => labelRecord(host, row().rigId, 1)?.submissionId).toEqual(expect.any(Number));
  expect(labelRecord(host, row().rigId, 1).submissionId).toBe(row().submissionId);
  expect((await api("POST", "/v1/rigs/shop/changes/1/approve", {})).status).toBe(200);

  await reaches("approval: 0 of 1");
  const updated = pull.head;
  expect(repository.contains(updated, moved)).toBe(true);
  pass();
  await approve();
  const landed = await reaches("landed");
  expect(landed).toMatchObject({ commit: repository.tip(), generation: 1, revision: 1, request: { state: "merged" } });
  expect(pull).toMatchObject({ head: updated, mergeCommit: landed.commit });
  expect(repository.git("log", "-1", "--format=%P %s", "main")).toBe(`${moved} Do the work (#1)`);
  await expect.poll(() => [Object.keys(repository.branches()), github.pull(1).labels]).toEqual([["main"], []]);
});

test("on a stand-in for GitLab, a change names a rule for all branches, and then is updated and pushed as a signed squash", async () => {
  const { world, reaches } = team();
  const gitlab = await startGitLab(world, { "slipway.toml": policy("true", SQUASH), ".gitlab-ci.yml": "" });
  const { project } = gitlab;
  const { repository, requests, rules, settings } = project;
  gitlab.protect("main", 40, 40);
  gitlab.protect("*", 0, 40);
  Object.assign(rules, { approvals: 1, push: { reject_unsigned_commits: true } });
  Object.assign(settings, { merge_method: "ff", squash_option: "always", only_allow_merge_if_pipeline_succeeds: true });
  scripted(world, { more: forgeAt("gitlab", gitlab.url) + SIGN });
  const path = await cloneAsGate(world, gitlab);
  await world.ok(world.root, "rig", "add", path);

  const { failure } = (await world.json(path, "change", "Do the work", "--request")).data;
  expect(failure).toMatchObject({ code: "push_refused", hint: expect.stringContaining("a rule for all branches") });
  rules.branches.pop();
  await world.ok(path, "change", "--retry", 1, "--no-wait");
  await reaches("approval: 0 of 1");

  const [request] = requests;
  const pass = () =>
    project.addJob(project.addPipeline({ sha: request.sha, ref: request.source_branch }), {
      name: "ci",
      status: "success",
    });
  const [offered, moved] = [request.sha, gitlab.push({ "other.txt": "other\n" })];
  pass();
  request.approvers.push(USERS[2]);
  await expect.poll(() => request.sha).not.toBe(offered);
  await reaches("the forge's checks");
  expect(repository.tip()).toBe(moved);
  pass();
  expect(await reaches("landed")).toMatchObject({ commit: repository.tip(), generation: 1, agentCalls: 1 });
  expect(repository.git("log", "-1", "--format=%P %s", "main")).toBe(`${moved} Do the work (!1)`);
  expect(repository.git("cat-file", "commit", "main")).toContain("BEGIN SSH SIGNATURE");
  await expect.poll(() => [Object.keys(repository.branches()), request.state]).toEqual([["main"], "merged"]);
});
