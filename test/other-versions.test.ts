// The main job with the programs of other machines, and the answer to a git that is too old.
import { execFileSync } from "node:child_process";
import { chmodSync, existsSync, readFileSync, readlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { condaFolder, OLD_BUBBLEWRAP } from "../scripts/programs.mjs";
import { check } from "./trials.ts";
import { createWorld } from "./world.ts";

const binOf = (folder) => join(condaFolder(folder), "bin");
const versionOf = (program) => execFileSync(program, ["--version"], { encoding: "utf8" }).trim();

const POLICY = `[toolchain]
run = "mkdir -p deps && echo installed > deps/a"
skip_on_cache_hit = true
[[checkout.cache]]
key = "README.md"
paths = "deps"
${check("test", "node --version; git --version; grep -c ' /slipway/place .* - overlay ' /proc/self/mountinfo; cat deps/a; ! grep bad value")}
${check("traced", "cat README.md", { needs: [], trace: true })}`;

test.each([
  { node: 24, folder: "git-newest", program: "git", version: /^git version (2\.[5-9]\d|3\.)/, overlays: 1 },
  { node: 22, folder: OLD_BUBBLEWRAP, program: "bwrap", version: /^bubblewrap 0\.(\d|10)\./, overlays: 0 },
])("the main job on Node $node with $folder", async ({ node, folder, program, version, overlays }) => {
  expect(versionOf(join(binOf(folder), program))).toMatch(version);
  const runtime = join(binOf(`node-${node}`), "node");
  const world = createWorld({ node: runtime });
  world.env.PATH = [binOf(folder), binOf(`node-${node}`), world.env.PATH].join(":");
  const git = world.git(world.root, "--version");
  if (program === "git") expect(git).toMatch(version);
  const shop = world.repository("shop", { "slipway.toml": POLICY, value: "0\n", ".gitignore": "deps\n" });
  // The hook runs below the runner's own git, whose folder is first on its PATH.
  const pusher = join(world.root, "pusher");
  world.write(shop.canonical, { "hooks/pre-receive": `#!/bin/sh\ngit --version > ${pusher}\n` });
  chmodSync(join(shop.canonical, "hooks/pre-receive"), 0o755);
  await world.ok(shop.path, "init", "--remote", "origin");
  const [first, second] = [await world.ok(shop.path, "start", "first"), await world.ok(shop.path, "start", "second")];

  world.commit(first.path, { value: "bad\n" });
  const failed = await world.json(first.path, "land");
  expect([failed.exit, failed.data.failure.check]).toEqual([1, "test"]);
  const { runs } = (await world.ok(first.path, "log", failed.data.id)).trials.find(
    ({ purpose }) => purpose === "candidate",
  );
  expect(readFileSync(runs.find(({ step }) => step === "test").log, "utf8")).toMatch(
    new RegExp(`^v${node}\\.\\S+\n${git}\n${overlays}\n`),
  );
  world.commit(first.path, { value: "1\n" });
  expect(await world.ok(first.path, "land")).toMatchObject({ state: "landed" });
  expect(readFileSync(pusher, "utf8").trim()).toBe(git);
  const { runner } = await world.ok(shop.path, "status");
  expect(readlinkSync(`/proc/${runner.pid}/exe`)).toBe(runtime);

  world.commit(second.path, { value: "2\n" });
  expect(await world.json(second.path, "land")).toMatchObject({ exit: 3, data: { state: "conflict" } });
  await world.json(second.path, "update");
  world.commit(second.path, { value: "3\n" });
  const landed = await world.ok(second.path, "land");
  expect(landed.checks).toContainEqual(expect.objectContaining({ name: "traced", verdict: "reused" }));
  expect((await world.ok(second.path, "log", landed.id)).trials[0].caches).toMatchObject([{ hit: "exact" }]);
  expect(world.git(shop.canonical, "show", "main:value")).toBe("3");
  for (const item of ["first", "second"]) await world.ok(shop.path, "finish", item);
  expect([first.path, second.path].filter(existsSync)).toEqual([]);
});

test("git 2.34 is refused wherever a rig is made, and is named when only the runner has it", async () => {
  const world = createWorld();
  const old = { env: { PATH: `${binOf("git-too-old")}:${world.env.PATH}` } };
  const withOld = async (cwd, ...args) => {
    const { exit, stdout } = await world.run(cwd, ["--json", ...args], old);
    return { exit, ...JSON.parse(stdout) };
  };
  const message = expect.stringMatching(/git-too-old\/bin\/git is git 2\.34\.\d+, and Slipway needs 2\.39 or later/);
  const blog = world.repository("blog");
  const ways = [
    ["init"],
    ["rig", "add", blog.path],
    ["rig", "import", "."],
    ["project", "create", "Notes", "--slug", "notes"],
    ["worker"],
  ];
  for (const args of ways) {
    expect(await withOld(blog.path, ...args)).toMatchObject({ exit: 2, error: { code: "git_too_old", message } });
  }
  expect([world.git(blog.path, "remote"), existsSync(join(world.home, "slipway.db"))]).toEqual(["origin", false]);
  expect((await withOld(blog.path, "doctor")).data.checks[0]).toMatchObject({ name: "git", ok: false, message });

  const shop = await world.rig();
  const { path } = await shop.work("first", { a: "" });
  shop.push({ b: "" });
  await world.ok(path, "stop");
  // Ubuntu 20.04's would not fail, but ignore the settings that keep a candidate's hooks from running.
  const older = await world.run(path, ["land"], { env: { PATH: `${binOf("git-2.25")}:${world.env.PATH}` } });
  expect(older).toMatchObject({ exit: 4, stderr: expect.stringContaining("is git 2.25") });
  expect(await withOld(path, "land")).toMatchObject({
    exit: 4,
    data: { state: "held", failure: { summary: message, hint: expect.stringContaining("slipway stop") } },
  });
  // A shell with a newer git replaces the runner.
  expect(await world.ok(path, "land")).toMatchObject({ state: "landed" });
});
