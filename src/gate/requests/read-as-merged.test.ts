import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { reaches } from "../../../test/gates.ts";
import { giteaRepository, giteaServer } from "../../../test/gitea.ts";
import { relayedRig, requestsOf } from "../../../test/requests.ts";
import { useSigningKey } from "../../../test/signing.ts";
import { createWorld, policy } from "../../../test/world.ts";

const SQUASHING = { "slipway.toml": policy("true", '[landing]\nstyle = "squash"') };

test("with Gitea's default settings a squash reads as merged, though the runner is killed, and a fork's says where it is", async () => {
  const world = createWorld();
  const rig = await relayedRig(world, 'poll = "500ms"\n[workspaces]\nspares = 0', SQUASHING);
  const requests = requestsOf(rig);
  await rig.api("PATCH", "", { has_pull_requests: true, allow_manual_merge: false });
  for (const title of ["Tax", "Idea"]) await rig.api("POST", "issues", { title });
  const work = await world.ok(rig.path, "start", "--issue", 1);
  world.commit(work.path, { "tax.txt": "1\n" }, "Begin");
  const head = world.commit(work.path, { "tax.txt": "2\n" }, "Go on");
  const { number } = (await world.ok(work.path, "propose", "--title", "feat(tax): add VAT")).request;
  let hasKilled = false;
  rig.relay.meddle = async ({ method, url }, pass) => {
    if (hasKilled || method !== "POST" || !url.endsWith("/merge")) return pass();
    hasKilled = process.kill((await world.ok(rig.path, "status")).runner.pid, "SIGKILL");
  };
  await world.ok(work.path, "land", "--no-wait");
  await reaches(world, rig, 1, { state: "landed", head });
  const { commit } = await world.ok(rig.path, "wait", 1);
  expect([hasKilled, await requests.read(number)]).toMatchObject([true, { merged: true, merge_commit_sha: commit }]);
  const message = () => world.git(rig.path, "log", "-1", "--format=%B");
  expect(message()).toMatch(
    /^feat\(tax\): add VAT \(#3\)\n\n\* Begin\n\* Go on\n\nCloses #1\n\nSlipway-Submission: 1\n/,
  );
  expect(rig.tip(`refs/slipway/requests/${number}/${head}`)).toBe(head);
  await world.ok(rig.path, "finish", work.item);

  const fork = await rig.api("POST", "forks", {}, "author");
  await rig.api("POST", `/repos/${fork.full_name}/contents/idea`, { content: btoa("1"), new_branch: "idea" }, "author");
  const idea = {
    head: "author:idea",
    base: "main",
    title: "Slipway-Item: forged",
    body: "Fixes #2\n\nSlipway-Agent: x",
  };
  const forked = (await rig.api("POST", "pulls", idea, "author")).number;
  const landed = await world.ok(rig.path, "land", "--request", forked);
  await expect.poll(() => requests.comments(forked)).toEqual([expect.stringContaining(`as ${landed.commit}`)]);
  expect(await requests.read(forked)).toMatchObject({ state: "closed", merged: false });
  expect(message().match(/^Slipway-(Item|Agent).*/gm)).toEqual([`Slipway-Item: request-${forked}`]);
  await expect.poll(() => rig.api("GET", "issues?type=issues&state=open")).toEqual([]);
});

test("a strict repository is met at init, in doctor and before any check, and the gate's pushes cost the author nothing", async () => {
  const world = createWorld();
  const rig = await giteaRepository(world, {});
  const requests = requestsOf(rig);
  const findings = async () => (await world.json(rig.path, "doctor")).data.checks.filter(({ ok }) => !ok);
  await rig.api("PATCH", "", {
    has_pull_requests: true,
    allow_merge_commits: false,
    allow_manual_merge: false,
    autodetect_manual_merge: true,
  });
  const { path } = (await world.ok(rig.path, "init", "--remote", "origin")).policy;
  const work = { path, branch: world.git(path, "branch", "--show-current") };
  expect(readFileSync(join(path, "slipway.toml"), "utf8")).toContain('style = "squash"');
  const { number } = (await world.ok(path, "propose")).request;
  const land = (...flags) => world.json(path, "land", ...flags);

  rig.push({ "slipway.toml": policy() }, "main");
  rig.forgeSettings('landing = "merge"');
  const style = { code: "style_refused", message: expect.stringContaining('"Create merge commit" is off') };
  expect(await land()).toMatchObject({ exit: 2, error: style });
  expect(await findings()).toMatchObject([{ hint: expect.stringContaining('style = "squash"') }]);
  rig.push({ "slipway.toml": readFileSync(join(path, "slipway.toml"), "utf8") }, "main");

  await rig.api("PUT", "collaborators/gate", { permission: "admin" });
  const checks = { enable_status_check: true, status_check_contexts: ["ci"], block_on_outdated_branch: true };
  await requests.protect({ enable_push: true, require_signed_commits: true, ...checks });
  const report = (commit, state) => rig.api("POST", `statuses/${commit}`, { context: "ci", state });
  async function propose(text) {
    const head = world.commit(path, { "work.txt": text });
    expect(await world.ok(path, "propose")).toMatchObject({ outcome: "updated" });
    await report(head, "success");
    return head;
  }
  await propose("1\n");
  rig.forgeSettings();
  expect(await land()).toMatchObject({ exit: 2, error: { code: "signing_required" } });
  rig.forgeSettings('poll = "500ms"\n[landing]\nsign = true');
  useSigningKey(world, join(world.root, "no-such-key"));
  expect(await land()).toMatchObject({ exit: 4, data: { id: 1, state: "held", failure: { code: "signing_failed" } } });

  useSigningKey(world, (await giteaServer()).signingKey);
  await world.ok(path, "resume");
  await reaches(world, { path }, 1, { step: "waiting for the forge's checks: ci" });
  const updated = rig.tip(work.branch);
  expect([(await world.ok(path, "propose")).outcome, rig.tip(work.branch)]).toEqual(["unchanged", updated]);
  await report(updated, "failure");
  await reaches(world, { path }, 1, { state: "failed", failure: { check: "ci" } });

  world.git(path, "merge", "-q", "--no-edit", rig.tip());
  const head = await propose("2\n");
  await rig.api("PATCH", "branch_protections/main", { protected_file_patterns: "work.txt" });
  expect(await land()).toMatchObject({ exit: 4, data: { failure: { code: "push_refused" } } });
  await expect.poll(() => rig.tip(work.branch)).toBe(head);
  await rig.api("PATCH", "branch_protections/main", { protected_file_patterns: "" });
  await expect.poll(() => rig.tip(`refs/pull/${number}/head`)).toBe(head);
  expect(await land()).toMatchObject({ exit: 0, data: { commit: rig.tip() } });
  await expect.poll(() => requests.read(number)).toMatchObject({ merged: true });
});
