// Ordinary ways in which an earlier pass or a cache could let a tree land that fails in a new clone.
import { chmodSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cached, createCaches } from "../../../test/caches.ts";
import { shiftableClock } from "../../../test/clock.ts";
import { signals } from "../../../test/gates.ts";
import { createWorld, policy } from "../../../test/world.ts";
import { HOUR } from "../../host/values/duration.ts";

type World = ReturnType<typeof createWorld>;

/** The state that a command's submission ends in, and the verdict of each run. */
async function ending(world: World, cwd: string, ...args: string[]): Promise<string> {
  const { data } = await world.json(cwd, ...args);
  const { trials } = await world.ok(cwd, "log", data.id);
  const { runs } = trials.findLast(({ purpose }) => purpose === "candidate");
  return `${data.state ?? (data.passed ? "passed" : "failed")}: ${runs.map(({ verdict }) => verdict).join(" ")}`;
}

test("inputs hold what a link leads to, a folder with brackets, and the check's own script", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", {
    "slipway.toml": policy("sh test.sh", 'inputs = ["lib", "app/(shop)", "!notes"]'),
    "test.sh": "! grep -R bad lib app/*shop* '!notes'",
    ...{ "shared/config": "", "app/(shop)/page": "", "!notes": "" },
  });
  const { path } = await shop.work("link", {});
  mkdirSync(join(path, "lib"));
  symlinkSync("../shared/config", join(path, "lib/config"));
  world.commit(path, {});
  await world.ok(path, "land");
  expect(await ending(world, (await shop.work("apart", { other: "" })).path, "land")).toBe("landed: reused");
  for (const [index, file] of ["shared/config", "app/(shop)/page", "!notes", "test.sh"].entries()) {
    const broken = await shop.work(`break-${index}`, { [file]: "bad" });
    expect([file, await ending(world, broken.path, "land")]).toEqual([file, "failed: failed"]);
  }
});

test("each entry that matches nothing gets a warning, also when the pass is reused", async () => {
  const world = createWorld();
  const rule = '[[checkout.cache]]\nkey = ["README.md", "lokc"]\npaths = ["out", "otu", "*/out"]';
  const source = policy("mkdir -p out", `inputs = ["README.md", "scr", "!dcos"]\n${rule}`);
  const { path } = await (await world.rig("shop", { "slipway.toml": source })).work("a", { a: "" });
  for (const command of ["check", "land"]) {
    const { warnings } = await world.ok(path, command);
    expect(warnings.map((warning) => warning.split('"')[1])).toEqual(["scr", "!dcos", "lokc", "otu"]);
  }
  expect((await world.ok(path, "log", 2)).trials[0].runs).toMatchObject([{ verdict: "reused" }]);
});

const NO_WIP = "! git log --format=%s origin/main..HEAD | grep WIP";

test.each([
  ["its command", policy("! git log --format=%s $SLIPWAY_BASE..HEAD | grep WIP"), {}],
  ["a command that is said not to read the base", policy("! git log --format=%s | grep WIP", "reads_base = false"), {}],
  [
    "a script behind two of npm's",
    policy("npm run -s lint"),
    { "package.json": '{"scripts":{"lint":"npm run -s lint:log","lint:log":"sh log.sh"}}', "log.sh": NO_WIP },
  ],
])("a check that reads history in %s runs again for other commits of the same tree", async (_, source, files) => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": source, ...files });
  const { path } = await shop.work("a", { a: "" });
  expect(await ending(world, path, "check")).toBe("passed: passed");
  world.git(path, "commit", "--amend", "-qm", "WIP");
  expect(await ending(world, path, "land")).toBe("failed: failed");
  world.git(path, "commit", "--amend", "-qm", "Add a");
  expect(await ending(world, path, "check")).toBe("passed: passed");
  expect(await ending(world, path, "land")).toBe("landed: reused");
});

test("a cache does not outlive a granted value or a tool, not even as a partial hit", async () => {
  const world = createWorld();
  const tools = join(world.root, "tools/bin");
  world.write(tools, { tool: "#!/bin/sh\necho good\n" });
  chmodSync(join(tools, "tool"), 0o755);
  Object.assign(world.env, { PATH: `${tools}:${world.env.PATH}`, MODE: "good" });
  world.settings('[sandbox]\nenv = ["MODE"]');
  const shop = await world.rig("shop", {
    "slipway.toml": cached("! grep bad deps/made", { install: "sh make.sh" }),
    "make.sh": "[ -d deps ] || { mkdir deps; echo $MODE $(tool) > deps/made; }",
    lock: "",
  });
  await world.ok(shop.path, "warm");
  const { path } = await shop.work("a", { a: "" });
  expect(await ending(world, path, "check")).toBe("passed: skipped passed");
  Object.assign(world.env, { MODE: "bad" });
  expect(await ending(world, path, "check")).toBe("failed: passed failed");
  Object.assign(world.env, { MODE: "good" });
  expect(await ending(world, path, "check")).toBe("passed: reused");
  world.write(tools, { tool: "#!/bin/sh\necho bad\n" });
  expect(await ending(world, path, "check")).toBe("failed: passed failed");
});

test("a cache's entries are taken by name, and its key holds the step's script and `partial`", async () => {
  const files = { "(a)/lock": "1", "install.sh": "mkdir -p '(a)/[out]'" };
  const { land, trial, candidate } = await createCaches(files);
  const source = cached("ls -d ?a?/?out?", { install: "sh install.sh", key: ["(a)/lock"], paths: ["(a)/[out]"] });
  const strict = `${source}\npartial = false`;
  const hit = async (...args: [string, string?]) => (await trial(...args)).caches[0]?.hit;
  await land(source);
  expect(await trial(source)).toMatchObject({ output: "(a)/[out]\n", runs: [{ verdict: "skipped" }, {}] });
  expect(await hit(source, candidate({ "(a)/lock": "2" }))).toBe("partial");
  expect(await hit(source, candidate({ "install.sh": "true" }))).toBe("partial");
  expect(await hit(strict)).toBe("miss");
  await land(strict);
  expect([await hit(strict), await hit(strict, candidate({ "(a)/lock": "2" }))]).toEqual(["exact", "miss"]);
});

test.each([
  ["a check", "cp -r src/. deps; test -e deps/needed", "true"],
  ["the toolchain step", "true", "cp -r src/. deps; test -e deps/needed"],
])("when %s fails afresh, neither the pass nor the cache lands that tree", async (_, run, install) => {
  const world = createWorld();
  const source = cached(run, { install }).replace("skip_on_cache_hit = true", "");
  const shop = await world.rig("shop", { "slipway.toml": source, lock: "", "src/needed": "", "src/more": "" });
  await world.ok(shop.path, "warm");
  const { path } = await shop.work("drop", { "src/needed": null });
  expect(await ending(world, path, "check")).toBe("passed: passed passed");
  expect(await ending(world, path, "check", "--fresh")).toMatch(/^failed: /);
  expect(await ending(world, path, "land")).toMatch(/^failed: /);
  world.commit(path, { "src/needed": "back" });
  expect(await ending(world, path, "check", "--fresh")).toBe("passed: passed passed");
  expect(await ending(world, path, "land")).toBe("landed: reused");
});

test("a step's `writes` is in the key", async () => {
  const world = createWorld();
  const source = (more: string) => policy("true", `inputs = "README.md"\n${more}`);
  const shop = await world.rig("shop", { "slipway.toml": source('writes = "README.md"') });
  const { path } = await shop.work("a", { "slipway.toml": source("") });
  expect(await ending(world, path, "check")).toBe("passed: passed passed");
});

test("a pass on files that a step has mended is not reused", async () => {
  const world = createWorld();
  const lint = '[[check]]\nname = "lint"\nrun = "echo mended > code"\n';
  const shop = await world.rig("shop", { "slipway.toml": lint + policy("! grep bad code"), code: "untidy" });
  const good = await shop.work("good", { a: "" });
  for (const _ of [1, 2]) expect(await ending(world, good.path, "check")).toBe("passed: passed passed");
  const bad = await shop.work("bad", { code: "bad" });
  for (const _ of [1, 2]) expect(await ending(world, bad.path, "land")).toMatch(/^failed: /);
});

test("with the clock set back, the later verdict still decides", async () => {
  const world = createWorld();
  const [clock, outside] = [shiftableClock(world), signals(world)];
  const shop = await world.rig("shop", { "slipway.toml": policy(`[ ! -e ${outside.path("red")} ]`) });
  const { path } = await shop.work("a", { a: "" });
  expect(await ending(world, path, "check")).toBe("passed: passed");
  clock.shift(-HOUR);
  outside.raise("red");
  expect(await ending(world, path, "check", "--fresh")).toBe("failed: failed");
  expect(await ending(world, path, "check")).toBe("failed: failed");
  clock.shift(-HOUR);
  outside.lower("red");
  expect(await ending(world, path, "check")).toBe("passed: passed");
  expect(await ending(world, path, "check")).toBe("passed: reused");
});

test("with the clock set back, the cache that was saved last is the newest", async () => {
  const world = createWorld();
  const clock = shiftableClock(world);
  const source = cached("mkdir -p deps; cat deps/lock; cp lock deps");
  const shop = await world.rig("shop", { "slipway.toml": source, lock: "first" });
  await world.ok(shop.path, "warm");
  clock.shift(-HOUR);
  await world.ok((await shop.work("a", { lock: "second" })).path, "land");
  const { id } = await world.ok((await shop.work("b", { lock: "third" })).path, "check");
  expect((await world.ok(shop.path, "log", id)).log).toContain("second");
});
