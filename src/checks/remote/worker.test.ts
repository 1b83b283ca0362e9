import { execFile, execSync } from "node:child_process";
import { createHash } from "node:crypto";
import { cpSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { promisify } from "node:util";
import { gzipSync } from "node:zlib";
import { afterAll, expect, test } from "vitest";
import { sampleApp } from "../../../test/apps.ts";
import { checks } from "../../../test/executor-harness.ts";
import { reaches } from "../../../test/gates.ts";
import { markedSleep } from "../../../test/host-probes.ts";
import { releasedProject } from "../../../test/releases.ts";
import { makeCertificates, startFront } from "../../../test/temporal-front.ts";
import { freePort, startTemporal } from "../../../test/temporal-server.ts";
import { startWorker } from "../../../test/temporal-worker.ts";
import { createWorld, PROJECT, policy } from "../../../test/world.ts";
import { runnerPid } from "../../runner-client/summon.ts";
import { LogReceiver } from "./log-receiver.ts";

const server = await startTemporal();
afterAll(server.stop);

const REMOTE = '[runs]\nexecutor = "temporal"\nmax = 1\n';

/** A worker whose steps find its name in `WHO`. */
function workerOn(table, name) {
  const machine = createWorld();
  machine.settings(`[sandbox]\nenv = ["WHO"]\n${table}`);
  return startWorker(machine, name, { env: { WHO: name } });
}

async function cutOffWorker() {
  const world = createWorld();
  const table = server.settings();
  const sleep = markedSleep();
  const steps = checks({
    who: `echo "on $WHO"; test $WHO = two || ${sleep.command}`,
    // More than a log keeps, and nothing that gzip could shrink.
    large: "head -c 6000000 /dev/urandom > out; cat out",
    sum: "{ head -c 1048576 out; tail -c 3145728 out; } | sha256sum",
  });
  const shop = await world.rig("shop", { "slipway.toml": steps });
  await shop.work("item", { "a.txt": "a" });
  world.settings(`${REMOTE}[temporal]\naddress = "127.0.0.1:${await freePort()}"`);
  const landing = world.run(shop.path, ["land", "item"]);
  await reaches(world, shop, 1, { state: "testing" });
  world.settings(REMOTE + table);

  const one = await workerOn(table, "one");
  await expect.poll(async () => (await world.ok(shop.path, "log", 1)).log).toContain("on one");
  one.child.kill("SIGSTOP");
  await workerOn(table, "two");
  expect(await landing).toMatchObject({ exit: 0, stderr: expect.stringContaining("waiting for a worker") });
  one.child.kill("SIGCONT");
  await expect.poll(one.said).toContain("cancelled");
  expect(sleep.isRunning()).toBe(false);

  expect(world.git(shop.canonical, "log", "-1", "--format=%B")).toMatch(/Executor: temporal \(worker two, sandbox: /);
  const [who, large, sum] = (await world.ok(shop.path, "log", 1)).trials
    .at(-1)
    .runs.map(({ log }) => readFileSync(log));
  expect(`${who}`).toBe("on two\n");
  const [head, gap, tail] = [
    large.subarray(0, 2 ** 20),
    large.subarray(2 ** 20, -3 * 2 ** 20),
    large.subarray(-3 * 2 ** 20),
  ];
  expect(`${gap}`).toBe("\n[slipway: 1805696 bytes of output left out]\n");
  expect(`${sum}`).toContain(createHash("sha256").update(head).update(tail).digest("hex"));
}

async function killedRunner() {
  const world = createWorld();
  const table = server.settings();
  const sleeps = [markedSleep(), markedSleep()];
  const worker = workerOn(table, "one");
  for (const [index, { command }] of sleeps.entries()) {
    const shop = await world.rig(`shop${index}`, { "slipway.toml": policy(command) });
    await shop.work("item", { "a.txt": "a" });
    world.settings(REMOTE + table);
    await world.ok(shop.path, "land", "item", "--no-wait");
  }
  await worker;
  const running = () => sleeps.map(({ isRunning }) => isRunning());
  // Both at once, although the runner's own `runs.max` is 1.
  await expect.poll(running).toEqual([true, true]);
  process.kill(runnerPid(world.host()), "SIGKILL");
  await expect.poll(running).toEqual([false, false]);
  const { child, ended } = await worker;
  child.kill("SIGTERM");
  expect(await ended).toMatchObject({ exit: 0 });
}

async function securedServer() {
  const [world, machine] = [createWorld(), createWorld()];
  const { ca, cert, key } = makeCertificates(world.root);
  const address = await startFront(server, { ca, cert, key }, "right");
  const keyed = `[temporal]\naddress = "${address}"\napi_key_env = "KEY"\ntls_cert = "${cert}"\ntls_key = "${key}"\n`;
  const table = `${keyed}tls_ca = "${ca}"\n`;
  const refusalOf = async (settings, KEY) => {
    machine.settings(settings);
    return JSON.parse((await machine.run(machine.root, ["--json", "worker"], { env: { KEY } })).stdout).error.code;
  };
  expect(await refusalOf("")).toBe("no_temporal_address");
  expect(await refusalOf(table)).toBe("no_api_key");
  expect(await refusalOf(table, "wrong")).toBe("temporal_denied");
  expect(await refusalOf(keyed, "right")).toBe("no_temporal_server");
  expect(await refusalOf(`${table}namespace = "other"`, "right")).toBe("no_temporal_namespace");

  machine.settings(table);
  const bwrap = join(machine.root, "bin/bwrap");
  mkdirSync(dirname(bwrap), { recursive: true });
  writeFileSync(bwrap, `#!/bin/sh\nexec ${execSync("command -v bwrap").toString().trim()} "$@"`, { mode: 0o755 });
  const PATH = `${dirname(bwrap)}:${machine.env.PATH}`;
  const worker = await startWorker(machine, "one", { env: { KEY: "right", PATH } });
  expect(await refusalOf(table, "right")).toBe("worker_running");
  const shop = await world.rig("shop", { "slipway.toml": policy("echo checked") });
  await shop.work("item", { "a.txt": "a" });
  // A pass on this machine says nothing of a worker's.
  await world.ok(shop.path, "check", "item");
  world.settings(REMOTE + table);
  for (const [KEY, exit, words] of [
    ["wrong", 4, "refused this machine"],
    ["right", 0, "passes every check"],
  ]) {
    await world.ok(shop.path, "stop");
    world.env.KEY = KEY;
    const { stdout, stderr, ...ended } = await world.run(shop.path, ["check", "item"]);
    expect({ ...ended, said: stdout + stderr }).toEqual({ exit, said: expect.stringContaining(words) });
  }
  await world.ok(shop.path, "land", "item");
  for (const [id, verdict] of [
    [3, "passed"],
    [4, "reused"],
  ]) {
    const logged = { log: expect.stringContaining("checked"), trials: [{ executor: "temporal", runs: [{ verdict }] }] };
    expect(await world.ok(shop.path, "log", id)).toMatchObject(logged);
  }

  // The last worker's sandbox breaks. It leaves, and the run that it began waits until the runner takes it back.
  writeFileSync(bwrap, "#!/bin/sh\necho 'bwrap: no namespaces' >&2; exit 1");
  await shop.work("next", { "b.txt": "b" });
  await world.ok(shop.path, "land", "next", "--no-wait");
  expect(await worker.ended).toMatchObject({ exit: 4, stderr: expect.stringContaining("The sandbox does not work") });
  world.settings("");
  expect(await world.ok(shop.path, "wait", 5)).toMatchObject({ state: "landed" });
}

async function project() {
  const { world, path, land, released } = await releasedProject();
  world.settings(REMOTE + server.settings());
  const { id } = await land("app", sampleApp());
  await released("1 deployed");
  expect((await world.ok(path, "log", id)).trials).toMatchObject([{ executor: "sandbox" }]);
}

// Two of these wait for a timeout, so they all run at once.
test("runs outlast a cut-off worker, end with a killed runner, pass through TLS, and stay here for a project", async () => {
  const ended = await Promise.allSettled([cutOffWorker(), killedRunner(), securedServer(), project()]);
  for (const { status, reason } of ended) if (status === "rejected") throw reason;
});

test("a late or repeated report changes no log, and none is written outside the trial's folder", async () => {
  const folder = join(createWorld().root, "logs");
  const workers = [];
  const logs = new LogReceiver(folder, { onWorker: (name) => workers.push(name), onStep() {} });
  const take = (attempt, serial, text, file = "0/1-test.log") =>
    logs.take({ attempt, serial, file, confinement: `${attempt}`, inline: gzipSync(text).toString("base64") });
  await take(1, 1, "lost ");
  await take(2, 1, "new ");
  await take(1, 2, "late ");
  await take(2, 1, "new ");
  await take(2, 2, "end");
  expect([workers, readFileSync(join(folder, "0/1-test.log"), "utf8")]).toEqual([["1", "2"], "new end"]);
  await expect(take(2, 3, "x", "../1-test.log")).rejects.toMatchObject({ code: "bad_answer" });
});

test("a global install says how to get the SDK, and then finds it beside itself", async () => {
  const world = createWorld();
  const modules = join(world.root, "prefix/lib/node_modules");
  const link = (name) => {
    mkdirSync(dirname(join(modules, name)), { recursive: true });
    symlinkSync(join(PROJECT, "node_modules", name), join(modules, name));
  };
  cpSync(join(PROJECT, "dist"), join(modules, "slipway/dist"), { recursive: true });
  link("@photostructure/sqlite");
  const shop = await world.rig();
  await shop.work("item", { "a.txt": "a" });
  world.settings(REMOTE + server.settings());
  await world.ok(shop.path, "stop");
  const entry = join(modules, "slipway/dist/slipway.cjs");
  const slipway = (...args) =>
    promisify(execFile)(process.execPath, [entry, ...args], { cwd: shop.path, env: world.env });
  for (const [part, ...args] of [
    ["worker", "worker"],
    ["client", "land", "item"],
  ]) {
    const { code, stdout, stderr } = await slipway(...args).catch((error) => error);
    const command = `npm install --global --prefix ${world.root}/prefix '@temporalio/${part}@~1.28.0'`;
    expect([code, stdout + stderr]).toEqual([4, expect.stringContaining(command)]);
  }

  for (const part of ["client", "worker"]) link(`@temporalio/${part}`);
  const worker = slipway("worker");
  try {
    await Promise.race([slipway("land", "item"), worker]);
  } finally {
    worker.child.kill();
  }
  expect((await worker).stderr).toContain("passed");
});
