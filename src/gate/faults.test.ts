import { existsSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { shiftableClock } from "../../test/clock.ts";
import { hook, reaches, signals } from "../../test/gates.ts";
import { pasteAll } from "../../test/paste.ts";
import { createWorld, policy } from "../../test/world.ts";

const landings = (world, shop) => world.git(shop.canonical, "log", "--merges", "--format=%s", "main");

test("a push by someone else during the run re-forms the candidate and checks it again", async () => {
  const world = createWorld();
  const outside = signals(world);
  const check = policy(`${outside.waitFor("go")}; ! { [ -e mine ] && [ -e theirs ]; }`);
  const shop = await world.rig("shop", { "slipway.toml": check });
  const { id } = await world.ok((await shop.work("mine", { mine: "" })).path, "land", "--no-wait");
  await reaches(world, shop, id, { step: "test" });
  const theirs = shop.push({ theirs: "" });
  outside.raise("go");
  const { exit, data } = await world.json(shop.path, "wait", id);
  expect([exit, shop.tip()]).toEqual([1, theirs]);
  expect(data.failure.summary).toContain("Change theirs");
});

test("a red target holds submissions, a fix still lands, and then so do they", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("[ ! -e red ]"), red: "" });
  const held = await world.json((await shop.work("innocent", { a: "" })).path, "land");
  expect(held).toMatchObject({ exit: 4, data: { state: "held", failure: { check: "test", code: "target_red" } } });
  expect((await world.json(shop.path, "wait", held.data.id)).exit).toBe(4);
  await world.ok((await shop.work("fix", { red: null })).path, "land");
  await reaches(world, shop, held.data.id, { state: "landed" });

  // With an empty queue nothing probes, so a resume only puts the red mark in doubt.
  const red = async () => (await world.ok(shop.path, "status")).red;
  shop.push({ red: "" });
  await world.ok(shop.path, "withdraw", (await world.json((await shop.work("next", { b: "" })).path, "land")).data.id);
  const { confirmed, hint } = await red();
  expect(confirmed).toBe(true);
  expect(pasteAll(world, hint)).toMatchObject([{ status: 0 }]);
  expect(await red()).toMatchObject({ confirmed: false, message: expect.stringContaining("not been checked since") });
  shop.push({ red: null });
  await world.ok(shop.path, "start", "later");
  expect(await red()).toBeNull();
});

test("a hold ends when the target moves, or on resume once the host has healed", async () => {
  const world = createWorld();
  const outside = signals(world);
  const check = policy(`[ ! -e red ] && [ ! -e ${outside.path("broken")} ]`);
  const shop = await world.rig("shop", { "slipway.toml": check, red: "" });
  const first = await world.json((await shop.work("first", { a: "" })).path, "land");
  shop.push({ red: null });
  await reaches(world, shop, first.data.id, { state: "landed" });
  outside.raise("broken");
  const second = await world.json((await shop.work("second", { b: "" })).path, "land");
  expect(second.data.state).toBe("held");
  outside.lower("broken");
  expect((await world.ok(shop.path, "resume")).released).toBe(1);
  expect((await world.ok(shop.path, "wait", second.data.id)).state).toBe("landed");
});

test("on a red target, a submission that breaks another check is still blamed", async () => {
  const world = createWorld();
  const checks = `${policy("[ ! -e red ]")}[[check]]\nname = "lint"\nrun = "[ ! -e ugly ]"\n`;
  const shop = await world.rig("shop", { "slipway.toml": checks, red: "" });
  const result = await world.json((await shop.work("half", { red: null, ugly: "" })).path, "land");
  expect(result).toMatchObject({ exit: 1, data: { failure: { check: "lint" } } });
});

test("the canonical's refusal ends only the submission that it is about, in the canonical's words", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const script =
    'read old new ref; git cat-file -e "$new:secret" 2>/dev/null || exit 0; echo "no secrets here"; exit 1';
  hook(world, shop.canonical, "pre-receive", script);
  await world.ok(shop.path, "pause");
  const leak = await world.ok((await shop.work("leak", { secret: "" })).path, "land", "--no-wait");
  const fine = await world.ok((await shop.work("fine", { a: "" })).path, "land", "--no-wait");
  await world.ok(shop.path, "resume");
  const { exit, data } = await world.json(shop.path, "wait", leak.id);
  expect([exit, data.state]).toEqual([4, "error"]);
  expect(data.failure.summary).toContain("no secrets here");
  expect((await world.ok(shop.path, "wait", fine.id)).state).toBe("landed");
});

test("a canonical that is away, or was rewound, holds the queue and says why", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const base = shop.tip();
  const [one, two] = [await shop.work("one", { a: "" }), await shop.work("two", { b: "" })];
  renameSync(shop.canonical, `${shop.canonical}.away`);
  const away = await world.json(one.path, "land");
  expect(away).toMatchObject({ exit: 4, data: { state: "held", failure: { code: "canonical_unreachable" } } });
  renameSync(`${shop.canonical}.away`, shop.canonical);
  await reaches(world, shop, away.data.id, { state: "landed" });
  world.git(shop.canonical, "update-ref", "refs/heads/main", base);
  const rewound = await world.json(two.path, "land");
  expect(rewound).toMatchObject({ exit: 4, data: { failure: { code: "canonical_rewound" } } });
  await world.ok(shop.path, "resume");
  await world.ok(shop.path, "wait", rewound.data.id);
  await world.ok(one.path, "land");
  expect(landings(world, shop)).toBe("Land one\nLand two");
});

test("a runner killed after the canonical took its push: the work lands once", async () => {
  const world = createWorld();
  const outside = signals(world);
  const shop = await world.rig();
  hook(world, shop.canonical, "post-receive", `touch ${outside.path("taken")}; ${outside.waitFor("go")}`);
  const { id } = await world.ok((await shop.work("once", { a: "" })).path, "land", "--no-wait");
  await expect.poll(() => existsSync(outside.path("taken"))).toBe(true);
  expect((await world.json(shop.path, "withdraw", id)).error.code).toBe("being_pushed");
  process.kill((await world.ok(shop.path, "status")).runner.pid, "SIGKILL");
  const landed = await world.ok(shop.path, "wait", id);
  outside.raise("go");
  expect([landed.commit, landed.generation, landings(world, shop)]).toEqual([shop.tip(), 1, "Land once"]);
  expect(existsSync(join(shop.path, "a"))).toBe(true);
});

test("a push that is cut off after the canonical took it counts as landed", async () => {
  const world = createWorld();
  const shop = await world.rig();
  hook(world, shop.canonical, "reference-transaction", '[ "$1" != committed ] || kill -9 $PPID');
  const landed = await world.ok((await shop.work("cut", { a: "" })).path, "land");
  expect([landed.commit, landings(world, shop)]).toEqual([shop.tip(), "Land cut"]);
});

test("killing a waiter or the runner, or stopping it, loses no submission", async () => {
  const world = createWorld();
  const outside = signals(world);
  const shop = await world.rig("shop", { "slipway.toml": policy(outside.waitFor("go")) });
  const work = await shop.work("patient", { a: "" });
  const killed = world.run(work.path, ["land"]);
  await reaches(world, shop, 1, { step: "test" });
  killed.child.kill("SIGKILL");
  const waiter = world.run(work.path, ["land"]);
  const { pid } = (await world.ok(shop.path, "status")).runner;
  await new Promise((resolve) => waiter.child.stderr.once("data", resolve));
  process.kill(pid, "SIGKILL");
  await expect.poll(async () => (await world.ok(shop.path, "status")).runner?.pid ?? pid).not.toBe(pid);
  expect((await world.ok(world.root, "stop")).stopped).toBe(true);
  expect(await waiter).toMatchObject({ exit: 4, stderr: expect.stringContaining("slipway wait 1") });
  expect(await world.ok(shop.path, "status")).toMatchObject({ runner: null, submissions: [{ state: "queued" }] });
  outside.raise("go");
  expect((await world.ok(shop.path, "wait", 1)).state).toBe("landed");
});

test("a step that the executor cannot confine is refused, and blames nobody", async () => {
  const world = createWorld();
  world.settings('[runs]\nexecutor = "open"');
  const shop = await world.rig("shop", { "slipway.toml": policy("true", 'network = ["example.test"]\n') });
  const base = shop.tip();
  const { exit, data } = await world.json((await shop.work("any", { a: "" })).path, "land");
  expect([exit, data.state, data.failure.check, shop.tip()]).toEqual([4, "error", null, base]);
});

test("with the clock set back an hour, a failure is blamed after one probe of the target", async () => {
  const world = createWorld();
  const clock = shiftableClock(world);
  const outside = signals(world);
  const shop = await world.rig("shop", { "slipway.toml": policy(`${outside.waitFor("go")}; [ ! -e bad ]`) });
  const { id } = await world.ok((await shop.work("bad", { bad: "" })).path, "land", "--no-wait");
  await reaches(world, shop, id, { step: "test" });
  clock.shift(-3_600_000);
  outside.raise("go");
  expect((await world.json(shop.path, "wait", id)).data.state).toBe("failed");
  expect((await world.ok(shop.path, "log", id)).trials.map(({ purpose }) => purpose)).toEqual(["candidate", "target"]);
});

test("a submission whose commit cannot be pinned is not queued", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await shop.work("a", { a: "" });
  world.write(shop.path, { ".git/refs/slipway/submissions/1.lock": "" });
  expect((await world.json(path, "land")).error.code).toBe("git_locked");
  expect((await world.ok(path, "status")).submissions).toEqual([]);
  expect((await world.ok(path, "land")).state).toBe("landed");
});
