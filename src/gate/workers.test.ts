import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { signals } from "../../test/gates.ts";
import { serve } from "../../test/server.ts";
import { freePort, startTemporal } from "../../test/temporal-server.ts";
import { startWorker } from "../../test/temporal-worker.ts";
import { check } from "../../test/trials.ts";
import { createWorld, policy } from "../../test/world.ts";
import { lastTrials } from "../store/queue/trials.ts";

const REMOTE = '[runs]\nexecutor = "temporal"\n';

const temporal = await startTemporal();
afterAll(() => temporal.stop());

const findingOf = async (world, name, env) =>
  JSON.parse((await world.run(world.root, ["doctor", "--json"], { env })).stdout).data.checks.find(
    (check) => check.name === name,
  );

test("20 submissions drain through two workers that fetch from serve, one of them killed mid-run", async () => {
  const [world, ...machines] = [createWorld(), createWorld(), createWorld()];
  const outside = signals(world);
  const queue = temporal.settings();
  world.settings(`${REMOTE}${queue}slots = 3\n`);
  const shop = join(world.root, "shop");
  world.git(world.root, "init", "-q", shop);
  world.commit(shop, { "slipway.toml": policy(`${outside.waitFor("go")}; ! grep -H broken item-*`), "item-0": "" });
  await world.ok(shop, "rig", "add", shop, "--host");
  const canonical = join(world.home, "canonicals/shop.git");
  const candidates = () => world.git(canonical, "for-each-ref", "refs/slipway/candidates");

  const server = await serve(world);
  const env = { SLIPWAY_FETCH_TOKEN: readFileSync(join(world.home, "fetch-token"), "utf8") };
  const names = ["one", "two"];
  const starting = machines.map((machine, index) => {
    machine.settings(`[runs]\nmax = 2\n[sandbox]\nread = ["${outside.path("")}"]\n${queue}serve_url = "${server.url}"`);
    return startWorker(machine, names[index], { env });
  });
  await world.ok(shop, "pause");
  const items = Array.from({ length: 20 }, (_, index) => `item-${index + 1}`);
  for (const item of items) {
    world.git(shop, "switch", "-qc", item, "main");
    world.commit(shop, { [item]: item === "item-13" ? "broken\n" : "fine\n" });
    world.git(shop, "switch", "-q", "main");
    await world.ok(shop, "land", "--branch", item, "--no-wait");
  }
  const workers = await Promise.all(starting);
  await world.ok(shop, "resume");

  const trials = () => lastTrials(world.host(), 1, 1000);
  const workerOf = (trial) => /^worker (\w+)/.exec(trial?.confinement)?.[1];
  const runningOn = (name) => trials().filter((trial) => trial.step === "test" && workerOf(trial) === name);
  // Of three runs, one worker has two. The other has room for one more.
  await expect.poll(() => names.flatMap(runningOn).length).toBe(3);
  const doomed = names.findIndex((name) => runningOn(name).length === 2);
  const survivor = names[1 - doomed];
  expect(candidates()).not.toBe("");
  await expect
    .poll(async () => (await world.ok(shop, "status")).remote)
    .toMatchObject({ workers: names, problem: null });
  workers[doomed].child.kill("SIGKILL");

  expect(await findingOf(machines[1], "serve", env)).toMatchObject({ ok: true });
  expect(await findingOf(machines[1], "serve", {})).toMatchObject({ ok: false, hint: expect.stringMatching("TOKEN") });
  await expect.poll(() => runningOn(survivor).length).toBe(2);
  outside.raise("go");
  const submissions = async () => (await server.api("GET", "/v1/rigs/shop")).data.submissions;
  await expect.poll(async () => (await submissions()).filter(({ endedAt }) => endedAt).length).toBe(20);
  const { submissions: ends } = await world.ok(shop, "status");
  expect(ends.filter(({ state }) => state !== "landed")).toMatchObject([
    {
      item: "item-13",
      state: "failed",
      failure: { check: "test", summary: expect.stringContaining("item-13:broken") },
    },
  ]);
  const good = items.filter((item) => item !== "item-13");
  expect(world.git(canonical, "ls-tree", "--name-only", "main").split("\n")).toEqual(
    ["item-0", ...good, "slipway.toml"].sort(),
  );
  expect(world.git(canonical, "rev-list", "--first-parent", "--reverse", "main").split("\n").slice(1)).toEqual(
    ends.flatMap(({ commit }) => commit ?? []),
  );

  const judged = trials().filter(({ outcome }) => outcome === "passed" || outcome === "failed");
  expect(new Set(judged.map(workerOf))).toEqual(new Set([survivor]));
  expect(judged.map(({ tree }) => tree)).toContain(world.git(canonical, "rev-parse", "main^{tree}"));
  for (const { home } of machines)
    expect(world.git(join(home, "worker/rigs/shop"), "remote", "get-url", "origin")).toBe(`${server.url}/git/shop.git`);
  await expect.poll(candidates).toBe("");
});

test("two workers share out the checks of one candidate, and the card has the failures of both", async () => {
  const [world, ...machines] = [createWorld(), createWorld(), createWorld()];
  const outside = signals(world);
  const queue = temporal.settings();
  world.settings(`${REMOTE}${queue}slots = 2\n`);
  const run = `echo "on $WHO"; ${outside.waitFor("go")}; test -e built && ! grep broken "$SLIPWAY_EACH"`;
  const shop = await world.rig("shop", {
    "slipway.toml": check("build", "touch built") + check("test", run, { each: "part-*", needs: ["build"] }),
    "part-a": "",
    "part-b": "",
  });
  await Promise.all(
    ["one", "two"].map((WHO, index) => {
      machines[index].settings(`[runs]\nmax = 1\n[sandbox]\nenv = ["WHO"]\nread = ["${outside.path("")}"]\n${queue}`);
      return startWorker(machines[index], WHO, { env: { WHO } });
    }),
  );
  const { id } = await world.ok((await shop.work("good", { "part-a": "fine\n" })).path, "land", "--no-wait");
  const whoRan = async () => (await world.ok(shop.path, "log", id)).log.match(/^on \w+/gm)?.sort();
  await expect.poll(whoRan).toEqual(["on one", "on two"]);
  outside.raise("go");
  const { checks } = await world.ok(shop.path, "wait", id);
  expect(checks.map(({ name, verdict }) => `${name} ${verdict}`)).toEqual(
    ["build", "test:part-a", "test:part-b"].map((name) => `${name} passed`),
  );
  expect(await whoRan()).toEqual(["on one", "on two"]);
  const [trial] = lastTrials(world.host(), 1, 1);
  expect(trial.runs).toHaveLength(3);
  expect(trial.confinement.match(/worker \w+/g).sort()).toEqual(["worker one", "worker two"]);

  const { path } = await shop.work("bad", { "part-a": "broken\n", "part-b": "broken\n" });
  const { data } = await world.json(path, "check");
  expect(data).toMatchObject({ failure: { check: "test:part-a" }, checkCounts: { failed: 2 } });
  expect(world.git(shop.canonical, "for-each-ref", "refs/slipway/candidates")).toBe("");
});

test("status, doctor and a waiting land say when there is no server or no worker", async () => {
  const world = createWorld();
  const shop = await world.rig();
  await shop.work("a", { a: "" });
  expect((await world.ok(shop.path, "status")).remote).toBeNull();

  const silent = createServer((socket) => socket.resume().on("error", () => {}));
  await once(silent.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => void silent.close());
  world.settings(`${REMOTE}[temporal]\naddress = "127.0.0.1:${silent.address().port}"`);
  const noServer = { workers: null, problem: { code: "no_temporal_server" } };
  expect((await world.ok(shop.path, "status")).remote).toMatchObject(noServer);

  world.settings(`${REMOTE}[temporal]\naddress = "127.0.0.1:${await freePort()}"`);
  const landing = world.run(shop.path, ["land", "a"]);
  let said = "";
  landing.child.stderr.on("data", (text) => (said += text));
  expect(await findingOf(world, "temporal")).toMatchObject({ ok: false, message: expect.stringMatching("not answer") });
  await expect.poll(() => said).toContain("does not answer");

  world.settings(REMOTE + temporal.settings("deserted"));
  const noWorker = 'No worker serves the task queue "deserted"';
  await expect.poll(async () => (await world.run(shop.path, ["status"])).stdout).toContain(noWorker);
  await expect
    .poll(() => findingOf(world, "temporal"))
    .toMatchObject({
      ok: false,
      hint: expect.stringMatching("slipway worker"),
    });
  await expect.poll(() => said).toContain(noWorker);
  await world.ok(world.root, "project", "create", "Guests", "--slug", "guests");
  expect((await world.ok(world.root, "status", "--rig", "guests")).remote).toBeNull();

  world.settings("");
  expect(await landing).toMatchObject({ exit: 0 });
  expect(world.git(shop.canonical, "for-each-ref", "refs/slipway/candidates")).toBe("");
});
