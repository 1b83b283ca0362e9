import { readFileSync, readlinkSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { signals } from "../../test/gates.ts";
import { createWorld, policy } from "../../test/world.ts";

const check = (name, run) => `[[check]]\nname = "${name}"\nrun = ${JSON.stringify(run)}\n`;
const FIX = "sed -i s/ugly/neat/ *.txt";
const LINTED = check("lint", FIX) + policy("! grep ugly *.txt");
const read = (folder, name) => readFileSync(join(folder, name), "utf8");
const lines = (first, last) => `${first}\n${"line\n".repeat(10)}${last}\n`;

test("work that passes only after the fixer is turned back, and lands once its changes are applied", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": LINTED, "a.txt": lines("first", "last") });
  const { path } = await shop.work("item", { "a.txt": lines("first", "ugly") });
  const tip = shop.push({ "a.txt": lines("theirs", "last") });
  const { exit, data } = await world.json(path, "land");
  expect([exit, data.failure.check, shop.tip()]).toEqual([1, "lint", tip]);
  expect(data.failure.summary).toContain("-ugly\n+neat");
  expect(data.failure.hint).toMatch(/`slipway check item --apply --rig shop`.*`writes`/);

  expect(await world.ok(shop.path, "check", "item", "--apply")).toMatchObject({ passed: true, applied: ["a.txt"] });
  expect([read(path, "a.txt"), world.git(path, "diff", "--name-only")]).toEqual([lines("first", "neat"), "a.txt"]);
  world.commit(path, {}, "Lint");
  await world.ok(path, "land");
  expect(world.git(shop.canonical, "show", "main:a.txt")).toBe(lines("theirs", "neat").trim());
});

test("in a client it applies several fixers in a row, with binary files, modes, links and deletions", async () => {
  const world = createWorld();
  const odd = "test ! -e blob || { printf 'b\\0' > blob; chmod +x blob; rm -f junk; ln -sf blob alias; }";
  const steps = check("odd", odd) + check("lint", FIX) + check("more", "sed -i s/neat/fine/ *.txt");
  const shop = await world.rig("shop", { "slipway.toml": steps, "a.txt": "" });
  const client = join(world.root, "client");
  world.git(world.root, "clone", "-q", shop.canonical, client);
  world.write(client, { "a.txt": "ugly \n", blob: "a\0", junk: "x", alias: "file\n" });
  const { applied } = await world.ok(client, "check", "--apply");
  expect(applied).toEqual(["alias", "blob", "junk", "a.txt"]);
  expect([read(client, "a.txt"), read(client, "blob"), readlinkSync(join(client, "alias"))]).toEqual([
    "fine \n",
    "b\0",
    "blob",
  ]);
  expect(statSync(join(client, "blob")).mode & 0o100).toBe(0o100);
  expect(await world.json(client, "check", "--apply", "--branch", "main")).toMatchObject({ error: { code: "usage" } });
});

test("an edit made during the check is kept, and a step that never settles is given up", async () => {
  const world = createWorld();
  const outside = signals(world);
  const run = `${outside.waitFor("go")}; ${FIX}; test ! -e dated || echo again >> dated`;
  const shop = await world.rig("shop", { "slipway.toml": policy(run), "a.txt": "" });
  const { path } = await shop.work("item", { "a.txt": "ugly\n", "b.txt": "ugly\n" });
  const applying = world.ok(path, "check", "--apply");
  await expect.poll(async () => (await world.json(path, "log", 1)).data?.submission.state).toBe("testing");
  world.write(path, { "a.txt": "mine\n" });
  outside.raise("go");
  expect(await applying).toMatchObject({ passed: true, applied: ["b.txt"] });
  expect([read(path, "a.txt"), read(path, "b.txt")]).toEqual(["mine\n", "neat\n"]);

  world.write(path, { dated: "" });
  expect(await world.json(path, "check", "--apply")).toMatchObject({ exit: 1, data: { applied: ["dated"] } });
  expect(read(path, "dated")).toBe("again\n".repeat(3));
});

test("a change that does not fit until the workspace is updated says so", async () => {
  const world = createWorld();
  const run = "test ! -e strict || sed -i s/ugly/neat/ *.txt";
  const shop = await world.rig("shop", { "slipway.toml": policy(run) });
  const { path } = await shop.work("item", { strict: "" });
  shop.push({ "a.txt": "ugly\n" });
  const first = await world.json(path, "check", "--apply");
  expect(first).toMatchObject({
    exit: 1,
    data: { left: ["a.txt"] },
    stderr: expect.stringContaining("slipway update"),
  });
  await world.ok(path, "update");
  expect(await world.ok(path, "check", "--apply")).toMatchObject({ applied: ["a.txt"], left: [] });
});

test("a target that its own steps rewrite is not red, even where a cache skips the step there", async () => {
  const world = createWorld();
  const toolchain = '[toolchain]\nrun = "mkdir -p deps; echo solved > lock"\nskip_on_cache_hit = true\n';
  const cache = '[[checkout.cache]]\nkey = "manifest"\npaths = "deps"\n';
  const files = { "slipway.toml": toolchain + policy("test ! -e bad") + cache, lock: "stale\n", manifest: "1" };
  const shop = await world.rig("shop", files);
  await world.ok(shop.path, "warm");
  await shop.work("bad", { bad: "" });
  await shop.work("good", { manifest: "2" });
  expect((await world.json(shop.path, "land", "bad")).data).toMatchObject({ state: "failed" });
  const landed = await world.ok(shop.path, "land", "good");
  expect(landed.warnings).toEqual([expect.stringMatching(/"toolchain" changes 1 tracked file \(lock\)/)]);
});

test("a pass that came with the warning is not reused, so its hint works and ends the warning", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": LINTED, "a.txt": "ugly\n" });
  const { path } = await shop.work("item", { other: "" });
  expect((await world.ok(path, "check")).warnings).toEqual([
    expect.stringContaining("`slipway check --apply --rig shop`"),
  ]);
  expect(await world.ok(path, "check", "--apply")).toMatchObject({ passed: true, applied: ["a.txt"], warnings: [] });
});
