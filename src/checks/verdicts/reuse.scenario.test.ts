import { chmodSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { signals } from "../../../test/gates.ts";
import { createWorld, policy } from "../../../test/world.ts";

const check = (name, run, more = "") => `[[check]]\nname = "${name}"\nrun = ${JSON.stringify(run)}\n${more}\n`;

/** The runs that decided what a command submitted, as "step: verdict". */
async function runsOf(world, cwd, ...args) {
  const { data } = await world.json(cwd, ...args);
  const { trials } = await world.ok(cwd, "log", data.id);
  return trials.find(({ purpose }) => purpose === "candidate").runs.map(({ step, verdict }) => `${step}: ${verdict}`);
}

test("check, then land: nothing runs twice, even for edits committed in between and a new runner", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": `[toolchain]\nrun = "true"\n${policy("echo hello")}` });
  const { path } = await world.ok(shop.path, "start", "once");
  world.write(path, { a: "" });
  expect(await runsOf(world, path, "check")).toEqual(["toolchain: passed", "test: passed"]);
  world.commit(path, {});
  await world.ok(path, "stop");
  expect(await runsOf(world, path, "land")).toEqual(["test: reused"]);
  expect((await world.ok(path, "log", 2)).log).toContain("hello");
});

test("inputs key a verdict, unless they match nothing or the check reads the base", async () => {
  const world = createWorld();
  const checks = [
    check("src", "true", 'inputs = ["src", "!src/*.md"]'),
    check("typo", "true", 'inputs = ["scr/**"]'),
    check("base", "git diff --stat $SLIPWAY_BASE", 'inputs = "src/**"'),
    check("told", "true", 'inputs = "src/**"\nreads_base = true'),
  ];
  const shop = await world.rig("shop", { "slipway.toml": checks.join(""), "src/a": "" });
  const land = async (item, files) => runsOf(world, (await shop.work(item, files)).path, "land");
  const others = ["typo: passed", "base: passed", "told: passed"];
  await land("first", { one: "" });
  expect(await land("elsewhere", { two: "" })).toEqual(["src: reused", ...others]);
  expect(await land("left out", { "src/notes.md": "" })).toEqual(["src: reused", ...others]);
  expect(await land("hidden", { "src/.hidden": "" })).toEqual(["src: passed", ...others]);
});

test("a script in the tree that names the base keys on it", async () => {
  const world = createWorld();
  const files = { "slipway.toml": policy("sh run.sh", 'inputs = "run.sh"'), "run.sh": 'test -n "$SLIPWAY_BASE"' };
  const shop = await world.rig("shop", files);
  await world.ok((await shop.work("first", { one: "" })).path, "land");
  expect(await runsOf(world, (await shop.work("second", { two: "" })).path, "land")).toEqual(["test: passed"]);
});

test("no pass crosses to another rig, target, program or grant", async () => {
  const world = createWorld();
  const tool = join(world.root, "tools/bin");
  world.write(tool, { tool: "#!/bin/sh\n" });
  chmodSync(join(tool, "tool"), 0o755);
  world.env.PATH = `${tool}:${world.env.PATH}`;
  const files = { "slipway.toml": policy("tool"), "README.md": "same" };
  const [shop, twin] = [await world.rig("shop", files), await world.rig("twin", files)];
  const [{ path }, other] = [await shop.work("a", { a: "" }), await twin.work("a", { a: "" })];
  world.git(shop.canonical, "branch", "release", "main");
  expect(await runsOf(world, path, "check")).toEqual(["test: passed"]);
  expect(await runsOf(world, path, "check")).toEqual(["test: reused"]);
  expect(await runsOf(world, other.path, "check")).toEqual(["test: passed"]);
  expect(await runsOf(world, path, "check", "--into", "release")).toEqual(["test: passed"]);
  signals(world);
  expect(await runsOf(world, path, "check")).toEqual(["test: passed"]);
  world.write(tool, { tool: "#!/bin/sh\nexit 1\n" });
  expect(await runsOf(world, path, "check")).toEqual(["test: failed"]);
});

test("a check that needs what a reused one builds is not blamed for its absence", async () => {
  const world = createWorld();
  const checks = check("build", "touch out", 'inputs = "README.md"') + check("test", "[ -e out ]");
  const shop = await world.rig("shop", { "slipway.toml": checks });
  await world.ok((await shop.work("first", { one: "" })).path, "land");
  expect(await world.ok((await shop.work("second", { two: "" })).path, "land")).toMatchObject({ flaky: [] });
});

test("a failure is run again for a new submission, and a key with both verdicts is flaky", async () => {
  const world = createWorld();
  const outside = signals(world);
  const checks = [
    check("moody", `[ ! -e mine ] || [ -e ${outside.path("lucky")} ]`),
    check("retried", "[ -e tried ] || { touch tried; false; }", "retries = 1"),
  ];
  const shop = await world.rig("shop", { "slipway.toml": checks.join("") });
  const { path } = await shop.work("mine", { mine: "" });
  expect(await world.json(path, "land")).toMatchObject({ exit: 1, data: { flaky: [] } });
  outside.raise("lucky");
  expect(await world.ok(path, "land")).toMatchObject({ state: "landed", flaky: ["moody", "retried"] });
  expect(world.git(shop.canonical, "log", "-1", "--format=%B")).toContain("Slipway-Flaky: moody, retried");
});

const CACHE = '[[checkout.cache]]\nkey = "README.md"\npaths = "out"\n';

test("a check never passes on a cache's old build because the build was reused", async () => {
  const world = createWorld();
  const checks = check("build", "mkdir -p out; cp src out", 'inputs = "src"') + check("test", "grep good out/src");
  const shop = await world.rig("shop", { "slipway.toml": checks + CACHE, src: "good" });
  await world.ok(shop.path, "warm");
  const { path } = await shop.work("break", { src: "bad" });
  for (const _ of [1, 2]) expect((await world.json(path, "land")).data.state).toBe("failed");
});

test("a new cache rule is tried, and its refusal stands and ends no other submission", async () => {
  const world = createWorld();
  const checks = check("test", "[ -e out ] || ln -s README.md out");
  const shop = await world.rig("shop", { "slipway.toml": checks });
  const { path } = await shop.work("rule", { "slipway.toml": checks + CACHE });
  for (const _ of [1, 2]) expect((await world.json(path, "land")).data.failure?.code).toBe("cache_path_refused");

  shop.push({ "slipway.toml": check("test", "[ ! -e link ] || ln -s README.md out") + CACHE });
  await world.ok(shop.path, "pause");
  const ids = [];
  for (const item of ["link", "behind"]) {
    ids.push((await world.ok((await shop.work(item, { [item]: "" })).path, "land", "--no-wait")).id);
  }
  await world.ok(shop.path, "resume");
  const ends = await Promise.all(ids.map((id) => world.json(shop.path, "wait", id)));
  expect(ends.map(({ data }) => data.state)).toEqual(["error", "landed"]);
});

test("a cache that breaks the target's own check holds a submission, and does not blame it", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": check("test", "mkdir out") + CACHE });
  await world.ok((await shop.work("first", { one: "" })).path, "land");
  expect((await world.json((await shop.work("second", { two: "" })).path, "land")).data.state).toBe("held");
});
