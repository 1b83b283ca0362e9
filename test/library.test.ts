import { execFile } from "node:child_process";
import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { createWorld, PROJECT, policy } from "./world.ts";

/**
 * Calls `work(openSlipway, given)` in a script outside the checkout, and gives what it returns. The script must end by
 * itself, print nothing, and find its process as it was. `work` travels as text, so it sees nothing of this file.
 */
async function inScript(world, work, given = {}, env = world.env) {
  const folder = join(world.root, "script");
  mkdirSync(join(folder, "node_modules"), { recursive: true });
  symlinkSync(PROJECT, join(folder, "node_modules/slipway"));
  const script = `
    import assert from "node:assert";
    const listeners = () => process.eventNames().map((name) => [name, process.listenerCount(name)]);
    const state = () => [{ ...process.env }, process.cwd(), process.umask(), process.title, process.exitCode, listeners()];
    const before = state();
    const { openSlipway } = await import("slipway");
    const result = await (${work})(openSlipway, ${JSON.stringify(given)});
    assert.deepStrictEqual(state(), before);
    assert.deepStrictEqual(Object.keys(globalThis).filter((name) => name.startsWith("__zod")), []);
    console.log(JSON.stringify(result));`;
  world.write(folder, { "main.mjs": script });
  const { stdout, stderr } = await promisify(execFile)(process.execPath, ["main.mjs"], { cwd: folder, env });
  expect(stderr).toBe("");
  return JSON.parse(stdout);
}

test("a method gives its command's data, in the home and environment that it was given", async () => {
  const world = createWorld();
  const toolchain = '[toolchain]\nrun = "echo installing"\n';
  const shop = await world.rig("shop", { "slipway.toml": policy("test ! -e broken", toolchain) });
  await shop.work("broken", { broken: "x" });
  await shop.work("sound", { sound: "x" });
  const { SLIPWAY_HOME: home, ...env } = world.env;

  async function work(openSlipway, options) {
    const rig = await (await openSlipway(options)).rig("shop");
    const [printed, progress] = [[], []];
    const started = await rig.start(
      { item: "next", setup: true },
      { onProgress: ({ output }) => printed.push(output) },
    );
    const [broken, sound] = await Promise.all([
      rig.land({ item: "broken" }),
      rig.land({ item: "sound" }, { onProgress: (news) => progress.push(news) }),
    ]);
    return { started, printed: printed.join(""), broken, sound, last: progress.at(-1), list: await rig.list() };
  }
  const seen = await inScript(world, work, { home, env }, { HOME: join(world.root, "nobody") });

  expect(seen).toMatchObject({
    started: { item: "next", created: true },
    printed: expect.stringContaining("installing"),
    broken: { state: "failed", failure: { check: "test" } },
    sound: { state: "landed", commit: shop.tip() },
    last: { done: true, submission: seen.sound },
  });
  expect(seen.sound).toEqual(await world.ok(shop.path, "wait", seen.sound.id));
  expect(seen.list).toEqual(await world.ok(shop.path, "list"));
});

test("an abort ends the wait with the caller's reason, and the submission stays queued", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await shop.work("fix", { "a.txt": "a" });

  async function work(openSlipway, { cwd }) {
    const rig = await (await openSlipway({ cwd, env: process.env })).rig();
    await rig.pause();
    const [control, reason] = [new AbortController(), new Error("enough")];
    let waiting = null;
    function onProgress({ submission }) {
      waiting = submission.waiting;
      control.abort(reason);
    }
    const thrown = await rig.land({}, { signal: control.signal, onProgress }).catch((e) => e);
    return { isOwn: thrown === reason, waiting, submissions: (await rig.status()).submissions };
  }
  expect(await inScript(world, work, { cwd: path })).toMatchObject({
    isOwn: true,
    waiting: { code: "paused" },
    submissions: [{ item: "fix", state: "queued", waiting: { code: "paused" } }],
  });
});

test("a refusal, bad input and a crash each throw an error with a code and a hint", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await shop.work("fix", { "a.txt": "a" });

  async function work(openSlipway, { cwd }) {
    const slipway = await openSlipway({ cwd });
    const rig = await slipway.rig("shop");
    const told = (call) =>
      call.then(
        () => "no error",
        ({ code, message, hint, cause }) => ({ code, message, hint, trace: cause?.stack }),
      );
    const methods = [slipway, rig].flatMap(Object.values).filter((value) => typeof value === "function");
    const everyMethod = methods.flatMap((method) => [null, 7, ["fix"], { itme: "fix" }].map((bad) => method(bad)));
    const bad = [
      ...everyMethod,
      ...[null, "home", { home: 1 }, { env: "A=1" }, { env: { A: 1 } }, { onWarning: true }].map(openSlipway),
      ...[null, () => {}, { signal: {} }, { onProgress: "yes" }].map((watch) => rig.land({}, watch)),
      rig.start({ item: "a\0b" }),
      rig.wait({ id: 1.5 }),
      slipway.auditRigs({ folders: "/" }),
    ];
    const worded = [
      rig.land("fix"),
      rig.land({ itme: "fix" }),
      rig.finish({ force: "no" }),
      rig.commit({ item: "fix" }),
    ];
    const all = (calls) => Promise.all(calls.map(told));
    const inAFile = openSlipway({ home: `${cwd}/a.txt/home` });
    const [codes, messages, refused, crashed] = await Promise.all([
      all(bad),
      all(worded),
      all([slipway.rig("absent"), rig.finish()]),
      told(inAFile.then((other) => other.createProject({ name: "App", slug: "app" }))),
    ]);
    return { codes: [...new Set(codes.map(({ code }) => code))], messages, refused, crashed, ...(await rig.status()) };
  }
  const seen = await inScript(world, work, { cwd: path });

  expect(seen).toMatchObject({ codes: ["usage"], submissions: [] });
  expect(seen.messages.map(({ message }) => message)).toEqual([
    "land() takes its options as one object.",
    'land() has no option "itme".',
    'finish() needs true or false for "force".',
    'commit() needs a string for "message".',
  ]);
  expect(seen.messages[2].hint).toBe("Its options are item, force.");
  const commands = [await world.json(path, "--rig", "absent", "list"), await world.json(path, "finish")];
  expect(seen.refused).toEqual(commands.map(({ error }) => error));
  expect(seen.crashed).toMatchObject({ code: "host_failed", trace: expect.stringMatching(/src\/[\w/-]+\.ts:\d+/) });
});
