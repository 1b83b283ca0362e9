import { randomBytes } from "node:crypto";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { httpLine, type Line, sshLine } from "../../../test/stalling.ts";
import { createWorld } from "../../../test/world.ts";

type World = ReturnType<typeof createWorld>;
type Open = (world: World) => Line | Promise<Line>;

const overHttp: Open = (world) => httpLine(world, "shop");
const overSsh: Open = (world) => sshLine(world, "shop", "GIT_SSH_COMMAND");
const SILENT = "silent for 2 seconds";

/** A rig with one item that is ready to land. No test could outlast the limit of an hour. */
async function setUp(open: Open, limit: "2" | "3600") {
  const world = createWorld();
  Object.assign(world.env, { SLIPWAY_STALL_SECONDS: limit });
  world.settings("[workspaces]\nspares = 0\n");
  const shop = world.repository();
  const line = await open(world);
  world.git(shop.path, "remote", "set-url", "origin", line.url);
  await world.ok(world.root, "rig", "add", shop.path);
  const { path } = await world.ok(shop.path, "start", "first");
  world.commit(path, { "first.txt": "first" });
  const ending = async (id: number): Promise<string> => (await world.json(path, "wait", id)).data?.state;
  return { world, shop, line, path, ending };
}

describe.each([
  ["HTTP", overHttp],
  ["ssh", overSsh],
])("over %s", (_, open) => {
  test.each(["fetch", "push"] as const)("a stalled %s is given up with its processes, and retried", async (trouble) => {
    const { world, shop, line, path, ending } = await setUp(open, "2");
    shop.push({ "other.txt": "other" });
    line.set(trouble);
    const { exit, data } = await world.json(path, "land");
    expect({ exit, state: data.state }).toEqual({ exit: 4, state: "held" });
    expect(data.failure.summary).toContain(SILENT);
    expect(data.failure.summary).not.toMatch(/objects:|\r/);
    line.set("none");
    await expect.poll(() => world.git(shop.canonical, "ls-tree", "--name-only", "main")).toContain("first.txt");
    await expect.poll(() => ending(data.id)).toBe("landed");
    await expect.poll(() => line.stalls().open).toBe(0);
  });

  test("a fetch that trickles for longer than the limit goes on", async () => {
    const { world, shop, line } = await setUp(open, "2");
    const tip = shop.push({ "other.txt": randomBytes(500).toString("hex") });
    line.set("slow");
    await world.ok(shop.path, "rig", "sync");
    expect(world.git(shop.path, "rev-parse", "HEAD")).toBe(tip);
  });

  test.each(["push", "receipt"] as const)("stop ends a runner in a stalled %s, and it lands once", async (trouble) => {
    const { world, shop, line, path, ending } = await setUp(open, "3600");
    line.set(trouble);
    const { id } = await world.ok(path, "land", "--no-wait");
    await expect.poll(() => line.stalls().open).toBe(1);
    await world.ok(path, "stop");
    await expect.poll(() => line.stalls().open).toBe(0);
    line.set("none");
    await expect.poll(() => ending(id)).toBe("landed");
    expect(world.git(shop.canonical, "rev-list", "--count", "--first-parent", "main")).toBe("2");
  });
});

test.each([
  ["HTTP", overHttp],
  ["core.sshCommand", (world: World) => sshLine(world, "shop", "core.sshCommand")],
])("commands go on from the last known tip when the server never speaks, over %s", async (_, open) => {
  const { world, shop, line, path } = await setUp(open, "3600");
  const known = shop.tip();
  shop.push({ "other.txt": "other" });
  line.set("mute");
  const answers = await Promise.all([
    world.json(shop.path, "start", "second"),
    world.json(shop.path, "list", "--fetch"),
    world.json(path, "update"),
  ]);
  for (const answer of answers)
    expect(answer).toMatchObject({ exit: 0, stderr: expect.stringContaining("last known tip") });
  expect(answers[0].data.base).toBe(known);
  await expect.poll(() => line.stalls()).toEqual({ all: 3, open: 0 });
});

test("start, finish and stop do not wait for the runner's stalled fetch, which is shown", async () => {
  const { world, shop, line, path } = await setUp(overHttp, "3600");
  const known = shop.tip();
  world.commit((await world.ok(shop.path, "start", "unlanded")).path, { "more.txt": "more" });
  shop.push({ "other.txt": "other" });
  line.set("fetch");
  const landing = world.run(path, ["land"]);
  const step = async (): Promise<string | null> => (await world.ok(path, "status")).submissions[0]?.step;
  await expect.poll(step).toBe("waiting for the canonical: git fetch has gone silent");
  const [started, finished] = await Promise.all([
    world.ok(shop.path, "start", "second"),
    world.json(shop.path, "finish", "unlanded"),
  ]);
  expect(started.base).toBe(known);
  expect(finished.error.code).toBe("unlanded_work");
  await world.ok(path, "stop");
  expect(await landing).toMatchObject({ exit: 4, stderr: expect.stringContaining("git fetch has gone silent") });
  await expect.poll(() => line.stalls().open).toBe(0);
});

test("a clone that stalls is given up, and leaves no rig", async () => {
  const world = createWorld();
  Object.assign(world.env, { SLIPWAY_STALL_SECONDS: "2" });
  world.repository();
  const line = await overHttp(world);
  line.set("fetch");
  expect((await world.json(world.root, "rig", "add", line.url)).error.message).toContain(SILENT);
  line.set("none");
  expect((await world.json(world.root, "rig", "add", line.url)).exit).toBe(0);
});

test("a push goes on while the canonical's hook works for longer than the limit", async () => {
  const { world, shop, path } = await setUp(overSsh, "2");
  world.git(shop.canonical, "config", "receive.keepAlive", "1");
  writeFileSync(join(shop.canonical, "hooks/pre-receive"), "#!/bin/sh\nsleep 4\n", { mode: 0o755 });
  expect((await world.ok(path, "land")).state).toBe("landed");
});

test("a stalled upload to Git LFS holds the submission for another try", async () => {
  const { world, path } = await setUp(overHttp, "2");
  world.git(path, "lfs", "install", "--skip-repo");
  world.commit(path, { ".gitattributes": "*.bin filter=lfs -text\n", "large.bin": "large" });
  const { data } = await world.json(path, "land");
  expect(data).toMatchObject({ state: "held", failure: { summary: expect.stringContaining(SILENT) } });
});
