import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crash, planOf, scripted } from "../../test/changes.ts";
import { serve } from "../../test/server.ts";
import { createWorld, policy } from "../../test/world.ts";
import { HOUR } from "../host/values/duration.ts";
import * as schemas from "../http/schemas.ts";
import { runnerPid } from "../runner-client/summon.ts";
import { changeById, dueChanges, hasConductor, updateChange } from "../store/apps/changes.ts";

const refused = (code) => ({ exit: 2, error: { code } });
const APPROVED = /^Slipway-Approved-By: Test <test@example.test>$/m;

async function shop(landing = "") {
  const world = createWorld();
  const rig = await world.rig("shop", { "slipway.toml": policy("true", `[landing]\n${landing}`) });
  return {
    ...{ world, rig },
    change: (...args) => world.json(rig.path, "change", ...args),
    text: (...args) => world.run(rig.path, ["change", ...args]),
    canonical: (...args) => world.git(rig.canonical, ...args),
  };
}

test("a plan and a result each take feedback and an approval, and exactly what was shown lands", async () => {
  const { world, rig, change, text, canonical } = await shop('approval = ["t1.txt"]');
  const [host, before] = [world.host(), rig.tip()];
  const { folder } = scripted(world, { plan: planOf({ t1: [], t2: [] }) });
  const planned = await text("Count", "--review");
  expect([planned.exit, planned.stdout]).toEqual([0, expect.stringMatching(/awaiting plan.*\n {2}Carry out t2/s)]);
  expect(planned.stderr).toContain("change --approve 1 --revision 1");
  await expect.poll(() => hasConductor(host, { id: 1 })).toBe(false);
  expect([dueChanges(host), canonical("for-each-ref", "--format=%(refname)")]).toEqual([[], "refs/heads/main"]);
  process.kill(runnerPid(host), "SIGKILL");
  expect((await world.ok(rig.path, "status")).waitingChanges).toEqual([{ id: 1, awaiting: "plan" }]);
  expect(await change("--amend", 1, " \n")).toMatchObject(refused("bad_feedback"));
  expect(await change("--retry", 1)).toMatchObject(refused("change_open"));

  scripted(world, { tasks: { feedback: 'echo "$PROMPT" | grep Louder > t1.txt' } });
  const again = await change("--amend", 1, "One task\r\n## is enough");
  expect(again.data).toMatchObject({ awaiting: "plan", revision: 2, agentCalls: 0, tasks: [{ key: "t1" }] });
  expect(readFileSync(join(folder, "plan.prompt"), "utf8")).toMatch(/Carry out t2.*> One task\n> ## is enough/s);
  expect(await change("--approve", 1, "--revision", 1)).toMatchObject(refused("change_revised"));
  const done = await text("--approve", 1, "--revision", 2);
  expect(done.stdout).toMatch(/awaiting landing.*changes 1 file:\n.*\n\+t1\n$/s);

  const { api } = await serve(world);
  const path = "/v1/rigs/shop/changes/1";
  const post = (verb, body) => api("POST", `${path}/${verb}`, body);
  const statuses = async (...posts) => (await Promise.all(posts)).map(({ status }) => status).sort();
  const louder = { feedback: "Louder", revision: 3 };
  expect(await statuses(post("amend", louder), post("amend", louder))).toEqual([200, 409]);
  const shown = schemas.change.parse((await change("--wait", 1)).data);
  expect(shown).toMatchObject({ awaiting: "landing", revision: 4, head: rig.tip(shown.branch), submission: null });
  expect(shown.feedback).toMatchObject([
    { stage: "plan", task: null },
    { stage: "landing", text: "Louder", task: "feedback" },
  ]);

  canonical(
    "update-ref",
    `refs/heads/${shown.branch}`,
    canonical("commit-tree", "-m", "Unseen", "-p", shown.head, `${before}^{tree}`),
  );
  await world.ok(rig.path, "stop");
  expect([(await api("GET", `${path}/diff`)).data.paths, rig.tip()]).toEqual([["t1.txt"], before]);
  await world.ok(rig.path, "pause");
  expect(await statuses(post("approve"), post("approve"))).toEqual([200, 409]);
  await expect.poll(() => changeById(host, 1).submissionId).not.toBeNull();
  await crash({ host, id: 1 });
  await world.ok(rig.path, "resume");
  const landed = (await change("--wait", 1)).data;
  expect(landed).toMatchObject({ state: "landed", awaiting: null, generation: 1, revision: 4, rolledBack: null });
  expect([rig.tip("main^2"), canonical("show", "main:t1.txt")]).toEqual([shown.head, "Louder"]);
  expect(canonical("log", "-1", "--format=%B", "main")).toMatch(APPROVED);

  const revert = await world.ok(rig.path, "revert", landed.submission.id, "--no-wait");
  await world.ok(rig.path, "approve", revert.id);
  await world.ok(rig.path, "wait", revert.id);
  expect((await text("--show", 1)).stdout).toContain("generation 1, and was reverted in generation 2");
});

test("feedback renews the limits, and when it fails, the result before it can still be amended and approved", async () => {
  const { world, rig, change, text, canonical } = await shop();
  const host = world.host();
  scripted(world, { tasks: { feedback: "true" }, more: "[changes]\nrepairs = 0\nagent_calls = 1" });
  await change("Count", "--review");
  const { head, branch } = (await change("--approve", 1)).data;
  updateChange(host, 1, { spentMs: 24 * HOUR });
  const failed = await text("--amend", 1, "Do the impossible");
  expect([failed.exit, failed.stdout]).toEqual([1, expect.stringMatching(/result without it.*diff is empty.*\+t1/s)]);
  expect((await change("--show", 1)).data).toMatchObject({ awaiting: "landing", head, failure: null });

  // Someone merges the target into the branch, and drops what it had gained.
  const outside = rig.push({ "outside.md": "x" });
  const merged = canonical("commit-tree", "-m", "Merge", "-p", head, "-p", outside, `${head}^{tree}`);
  canonical("update-ref", `refs/heads/${branch}`, merged);
  expect((await change("--amend", 1, "Do the possible")).exit).toBe(0);
  expect((await change("--diff", 1)).data.paths).toEqual(["feedback-2.txt", "outside.md", "t1.txt"]);
  const landed = (await change("--approve", 1)).data;
  expect([landed.state, ...landed.tasks.map(({ state }) => state)]).toEqual(["landed", "landed", "failed", "landed"]);
  expect(landed.workedMs).toBeGreaterThan(24 * HOUR);
});

test.each(["squash", "merge"])(
  "a repair for a moved target is shown, and takes feedback, with the style %s",
  async (style) => {
    const { world, rig, change, canonical } = await shop(`style = "${style}"`);
    scripted(world, { tasks: { t1: "echo ours > README.md", landing: "echo both > README.md" } });
    await change("Say ours", "--review");
    const { head } = (await change("--approve", 1)).data;
    const outside = rig.push({ "README.md": "theirs\n", "outside.md": "x" });
    const fitted = (await change("--approve", 1)).data;
    expect(fitted).toMatchObject({ awaiting: "landing", revision: 3, approval: null, repairs: 1 });
    expect([fitted.head === head, rig.tip()]).toEqual([false, outside]);
    expect((await change("--diff", 1)).data).toMatchObject({
      paths: ["README.md"],
      patch: expect.stringContaining("-theirs\n+both"),
    });

    expect((await change("--amend", 1, "More")).data).toMatchObject({ awaiting: "landing", submission: null });
    expect((await change("--diff", 1)).data.paths).toEqual(["README.md", "feedback.txt"]);
    expect((await change("--approve", 1)).data).toMatchObject({
      state: "landed",
      generation: 1,
      submission: { includes: [] },
    });
    expect([rig.tip("main^"), canonical("show", "main:README.md", "main:feedback.txt")]).toEqual([
      outside,
      "both\nfeedback",
    ]);
    expect(canonical("log", "-1", "--format=%B", "main")).toMatch(APPROVED);
  },
);

test("the policy's approval paths stop a change once, and its submission can be answered instead", async () => {
  const { world, rig, change, canonical } = await shop('approval = ["*.txt"]');
  scripted(world);
  const held = await change("Count");
  expect(held).toMatchObject({ exit: 4, data: { awaiting: "landing", tasks: [{ state: "landed" }] } });
  await world.ok(rig.path, "stop");
  await world.ok(rig.path, "withdraw", held.data.submission.id);
  await expect.poll(async () => (await change("--show", 1)).data.state).toBe("failed");
  const { submission, workedMs } = (await change("--retry", 1)).data;
  expect(workedMs).toBeGreaterThan(held.data.workedMs);
  await world.ok(rig.path, "approve", submission.id);
  expect(await change("--wait", 1)).toMatchObject({ exit: 0, data: { state: "landed", agentCalls: 1, repairs: 0 } });
  expect(canonical("log", "-1", "--format=%B", "main")).toMatch(APPROVED);
});

test("a plan that waits can be cancelled, waits again after a retry, and ends when its project is archived", async () => {
  const world = createWorld();
  await world.ok(world.root, "project", "create", "Notes", "--slug", "notes");
  scripted(world);
  const change = (...args) => world.ok(world.root, "--rig", "notes", "change", ...args);
  await change("Keep notes", "--review");
  expect(await change("--cancel", 1)).toMatchObject({ state: "cancelled", awaiting: null });
  expect(await change("--retry", 1)).toMatchObject({ state: "planning", awaiting: "plan", agentCalls: 0 });
  await world.ok(world.root, "stop");
  await world.ok(world.root, "project", "archive", "notes", "--force");
  await expect.poll(() => dueChanges(world.host())).toEqual([]);
  expect(changeById(world.host(), 1).state).toBe("cancelled");
});
