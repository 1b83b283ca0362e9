import { existsSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planOf, scripted, startChange, until } from "../../test/changes.ts";
import { createWorld, policy } from "../../test/world.ts";
import { bind } from "../rigs/binding.ts";
import { changesOf } from "../store/apps/changes.ts";
import { allRigs } from "../store/repositories/rigs.ts";
import { cleanChange } from "./clean.ts";
import { retryChange } from "./control.ts";
import { createChange, GOAL_LIMIT } from "./create.ts";
import { changeDiff } from "./diff.ts";

const NO_BUGS = { "slipway.toml": policy("! grep BUG /dev/null $(ls *.txt)") };
const states = ({ tasks }) =>
  Object.fromEntries(tasks.map(({ key, state, attempts }) => [key, `${state} ${attempts}`]));
const show = (world, rig, path, branch = "main") => world.git(rig.canonical, "show", `${branch}:${path}`);

test("parallel tasks, a failed check and a conflict end as one generation on a target that has moved", async () => {
  const world = createWorld();
  const rig = await world.rig("shop", NO_BUGS);
  const script = scripted(world, {
    plan: planOf({ t1: [], t2: ["t1"], t3: ["t1"], t4: ["t1"] }),
    agent: 'env = ["AGENT_KEY"]',
    more: "[changes]\nparallel = 2",
    tasks: {
      t1: 'echo "key $AGENT_KEY"; echo one > shared.txt; exit 3',
      t2: {
        implement: `${until("go")}; echo BUG > t2.txt`,
        repair: 'echo "$PROMPT"; echo two > t2.txt; echo two > shared.txt',
      },
      t3: {
        implement: `${until("later")}; echo three > shared.txt`,
        repair: "cat shared.txt; [ -e seen ] && echo both > shared.txt; touch seen",
      },
    },
  });
  // The runner is older than the command that has the agent's variable.
  await world.ok(rig.path, "warm");
  const host = world.host();
  const change = await startChange(world, "shop", "Count to three", { ...host, env: { ...host.env, AGENT_KEY: "k1" } });
  await Promise.all([change.printed("t2", "implement"), change.printed("t3", "implement")]);
  expect(states(change.view())).toEqual({ t1: "landed 1", t2: "working 1", t3: "working 1", t4: "waiting 0" });
  expect(change.output("t1")).toMatch(/key k1\n.*exited with status 3/s);
  const variables = join(world.home, "changes/1/variables.json");
  expect(statSync(variables).mode & 0o777).toBe(0o600);
  expect((await world.json(rig.path, "rig", "remove", "shop", "--force")).error.message).toContain("1 open change");
  const outside = rig.push({ "outside.md": "x" });
  script.raise("go");
  await expect.poll(() => change.view().tasks[1].state).toBe("landed");
  expect(rig.tip()).toBe(outside);
  script.raise("later");

  const ended = await change.ended();
  expect(ended).toMatchObject({ state: "landed", generation: 1, commit: rig.tip(), agentCalls: 7, failure: null });
  expect(states(ended)).toEqual({ t1: "landed 1", t2: "landed 2", t3: "landed 3", t4: "landed 1" });
  expect(ended.tasks[1].submissions.map(({ state }) => state)).toEqual(["failed", "landed"]);
  expect(change.output("t2")).toMatch(/Count to three.*t2.txt:BUG.*Already changed by t1.*shared.txt/s);
  expect(change.output("t3")).toMatch(/<<<<<<< .*three.*two/s);
  expect(ended.tasks[2].failure).toMatchObject({ code: "conflict_markers", paths: ["shared.txt"] });
  expect([show(world, rig, "shared.txt"), show(world, rig, "outside.md"), rig.tip("main^")]).toEqual([
    "both",
    "x",
    outside,
  ]);
  expect(world.git(rig.canonical, "for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  expect((await world.ok(rig.path, "list")).workspaces).toEqual([]);
  expect(existsSync(variables)).toBe(false);
  expect((await changeDiff(change.binding, change.row())).paths).toEqual(["seen", "shared.txt", "t2.txt", "t4.txt"]);
  expect((await changeDiff(change.binding, change.row(), "t4")).patch).toContain("+t4");
  await expect(retryChange(change.binding, change.row())).rejects.toMatchObject({ code: "already_ended" });
});

test.each(["merge", "squash"])(
  "a whole that conflicts with the target is repaired, with the style %s",
  async (style) => {
    const world = createWorld();
    const rig = await world.rig("shop", { "slipway.toml": policy("true", `[landing]\nstyle = "${style}"`) });
    const script = scripted(world, {
      tasks: { t1: `${until("go")}; echo ours > README.md`, landing: "cat README.md; echo both > README.md" },
    });
    const change = await startChange(world, "shop");
    await change.printed("t1", "implement");
    const stricter = policy("grep both README.md", `[landing]\nstyle = "${style}"`);
    const outside = rig.push({ "README.md": "theirs\n", "slipway.toml": stricter });
    script.raise("go");
    const ended = await change.ended();
    expect(ended).toMatchObject({ state: "landed", generation: 1, submission: { state: "landed" } });
    expect(states(ended)).toEqual({ t1: "landed 1", landing: "landed 1" });
    expect(change.output("landing")).toMatch(/^repair.*<<<<<<< .*ours.*theirs/s);
    expect([show(world, rig, "README.md"), show(world, rig, "slipway.toml"), rig.tip("main^")]).toEqual([
      "both",
      stricter,
      outside,
    ]);
  },
);

test("a failed change leaves the target alone and its work in sight, and a retry after cleaning repeats no landed task", async () => {
  const world = createWorld();
  const rig = await world.rig("shop", NO_BUGS);
  const before = rig.tip();
  const plan = planOf({ t1: [], t2: ["t1"], t3: ["t1"], t4: ["t2"] });
  scripted(world, {
    plan,
    more: "[changes]\nrepairs = 1",
    tasks: { t2: "echo BUG > t2.txt", t3: "printf 'All \\033[32mdone\\033[0m'" },
  });
  const change = await startChange(world, "shop");
  const failed = await change.ended();
  expect(states(failed)).toEqual({ t1: "landed 1", t2: "failed 2", t3: "failed 2", t4: "cancelled 0" });
  expect(failed).toMatchObject({ state: "failed", failure: { hint: expect.stringContaining("--retry 1") } });
  expect(failed.tasks[1].failure).toMatchObject({ check: "test" });
  expect(failed.tasks[2].failure).toMatchObject({ code: "empty_diff", summary: expect.stringContaining("All done") });
  expect([rig.tip(), show(world, rig, "t1.txt", failed.branch)]).toEqual([before, "t1"]);
  expect((await changeDiff(change.binding, change.row(), "t2")).patch).toContain("+BUG");
  expect((await world.ok(rig.path, "gc")).removed).toEqual([]);

  await world.ok(rig.path, "change", "--clean", 1);
  expect(world.git(rig.canonical, "for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  expect((await world.ok(rig.path, "list")).workspaces).toEqual([]);
  expect((await changeDiff(change.binding, change.row())).paths).toEqual(["t1.txt"]);
  expect((await changeDiff(change.binding, change.row(), "t2")).paths).toEqual(["t2.txt"]);

  scripted(world, { plan, tasks: { t2: "echo fine > t2.txt", t3: "echo fine > t3.txt" } });
  await retryChange(change.binding, change.row());
  await expect(retryChange(change.binding, change.row())).rejects.toMatchObject({ code: "change_open" });
  await expect(cleanChange(change.binding, change.row())).rejects.toMatchObject({ code: "change_open" });
  const ended = await change.ended();
  expect(states(ended)).toEqual({ t1: "landed 1", t2: "landed 3", t3: "landed 3", t4: "landed 1" });
  expect(ended).toMatchObject({ state: "landed", generation: 1, failure: null });
  expect(show(world, rig, "t1.txt")).toBe("t1");
});

test("nothing of an agent's making runs on the host, and its edit of the policy never lands", async () => {
  const world = createWorld();
  const rig = await world.rig("shop", NO_BUGS);
  const mark = join(world.root, "ran");
  world.git(rig.path, "config", "core.hooksPath", "hooks");
  world.git(rig.path, "config", "filter.own.clean", "sh hooks/pre-commit");
  scripted(world, {
    // Unconfined, so that the agent can write the policy at all.
    more: '[runs]\nexecutor = "open"',
    tasks: {
      t1: {
        implement: `git init -q inner; git init -q vendor/lib; touch inner/file; echo vendor > .gitignore
mkdir hooks; printf '#!/bin/sh\\ntouch ${mark}\\n' > hooks/pre-commit
chmod +x hooks/pre-commit; echo '* filter=own' > .gitattributes; echo "# weaker" >> slipway.toml
printf 'GET /api/old\\r\\n' > .slipway-removed-routes`,
      },
    },
  });
  const change = await startChange(world, "shop");
  expect(await change.ended()).toMatchObject({ state: "landed", tasks: [{ failure: null }] });
  expect(change.output("t1")).toMatch(/removed inner\/.git.*may not change slipway.toml/s);
  expect(change.output("t1")).not.toContain("vendor");
  expect((await changeDiff(change.binding, change.row())).paths).toEqual([
    ".gitattributes",
    ".gitignore",
    "hooks/pre-commit",
    "inner/file",
  ]);
  expect(world.git(rig.canonical, "log", "--format=%B")).toContain("\nRemoves-Route: GET /api/old\n");
  expect(existsSync(mark)).toBe(false);
});

test("a bad request stores nothing, a repeated one stores one change, and a bad plan starts no agent", async () => {
  const world = createWorld();
  await world.rig("shop");
  const bare = await world.rig("bare", {});
  const host = world.host();
  const bound = (wanted) =>
    bind(
      host,
      allRigs(host).find(({ name }) => name === wanted),
    );
  const binding = await bound("shop");
  const refuses = (request, code, to = binding) =>
    expect(createChange(to, request)).rejects.toMatchObject({ code, exit: 2 });
  await refuses({ goal: "Go" }, "no_agent");
  world.settings('[agent]\ncommand = ["true"]');
  await refuses({ goal: "Go" }, "no_model");
  const { folder } = scripted(world, { plan: planOf({ t1: ["t1"] }) });
  await refuses({ goal: "Go" }, "no_policy", await bound(bare.name));
  for (const goal of [" \n", "a\0b", "x".repeat(GOAL_LIMIT + 1)]) await refuses({ goal }, "bad_goal");
  await refuses({ goal: "Go", clientRequestId: "" }, "bad_request_id");
  expect(changesOf(host, binding.rig.id, 9)).toEqual([]);

  const request = { goal: "🚢".repeat(GOAL_LIMIT), clientRequestId: "r1" };
  const both = await Promise.all([createChange(binding, request), createChange(binding, request)]);
  expect(both.map(({ change, replayed }) => [change.id, replayed]).sort()).toEqual([
    [1, false],
    [1, true],
  ]);
  await refuses({ ...request, goal: "Another" }, "request_id_taken");
  await refuses({ ...request, request: true }, "request_id_taken");
  await expect.poll(() => changesOf(host, binding.rig.id, 9)).toMatchObject([{ state: "failed", agentCalls: 0 }]);
  expect(changesOf(host, binding.rig.id, 9)[0].failure.summary).toContain("cycle");
  expect(readFileSync(join(folder, "plan.prompt"), "utf8")).toContain("README.md");
});
