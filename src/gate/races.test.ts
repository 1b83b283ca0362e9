import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { hook, reaches, signals } from "../../test/gates.ts";
import { createWorld, policy } from "../../test/world.ts";
import { submissionById } from "../store/queue/submissions.ts";
import { rigById, updateRig } from "../store/repositories/rigs.ts";
import { Dispatcher } from "./queue/dispatcher.ts";

test("a failure against an older base blames nobody", async () => {
  const world = createWorld();
  world.settings("[runs]\nmax = 1");
  const small = policy('[ "$(git diff --name-only "$SLIPWAY_BASE" HEAD | wc -l)" -le 1 ]');
  const shop = await world.rig("shop", { "slipway.toml": small });
  await world.ok(shop.path, "pause");
  await world.ok((await shop.work("first", { a: "" })).path, "land", "--no-wait");
  const { id } = await world.ok((await shop.work("second", { b: "" })).path, "land", "--no-wait");
  await world.ok(shop.path, "resume");
  expect((await world.json(shop.path, "wait", id)).data.state).toBe("landed");
});

test("landing again between the push and its record gives the same submission", async () => {
  const world = createWorld();
  const outside = signals(world);
  const shop = await world.rig();
  hook(world, shop.canonical, "post-receive", outside.waitFor("go"));
  const { path } = await shop.work("twice", { a: "" });
  const before = shop.tip();
  const { id } = await world.ok(path, "land", "--no-wait");
  await expect.poll(() => shop.tip()).not.toBe(before);
  world.git(shop.path, "fetch", "-q");
  const again = await world.json(path, "land", "--no-wait");
  outside.raise("go");
  expect(again).toMatchObject({ exit: 0, data: { id } });
  expect((await world.run(shop.path, ["land", "twice"])).stderr).toContain("`slipway finish twice --rig shop`");
});

test("an LFS object that cannot be uploaded ends its submission, and holds no other", async () => {
  const world = createWorld();
  world.git(world.root, "lfs", "install", "--skip-repo");
  const files = { "slipway.toml": policy(), ".gitattributes": "*.bin filter=lfs -text\n", "a.bin": "large\n" };
  const shop = await world.rig("shop", files);
  const pointer = `version https://git-lfs.github.com/spec/v1\noid sha256:${"1".repeat(64)}\nsize 5\n`;
  const ghost = await shop.work("ghost", { "ghost.bin": pointer });
  world.commit(ghost.path, { "ghost.bin": null, b: "" });
  await world.ok(shop.path, "pause");
  const first = await world.ok(ghost.path, "land", "--no-wait");
  const second = await world.ok((await shop.work("innocent", { c: "" })).path, "land", "--no-wait");
  await world.ok(shop.path, "resume");
  expect((await world.json(shop.path, "wait", second.id)).data.state).toBe("landed");
  await reaches(world, shop, first.id, { state: "error", failure: { code: "lfs_upload_failed" } });
});

test("a client's branch does not take the place of a held workspace of the same name", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("[ ! -e red ]"), red: "" });
  const held = await world.json((await shop.work("topic", { a: "" })).path, "land");
  const client = join(world.root, "client");
  world.git(world.root, "clone", "-q", shop.canonical, client);
  world.git(client, "switch", "-qc", "topic");
  world.commit(client, { red: null });
  await world.ok(client, "land");
  await reaches(world, shop, held.data.id, { state: "landed" });
});

test("a pause that only the queue saw does not strand it", async () => {
  const world = createWorld();
  const shop = await world.rig();
  await world.ok(shop.path, "pause");
  const { id } = await world.ok((await shop.work("late", { a: "" })).path, "land", "--no-wait");
  await world.ok(shop.path, "stop");
  const host = world.host();
  const rigId = submissionById(host, id).rigId;
  const dispatcher = new Dispatcher(host);
  onTestFinished(() => dispatcher.close());
  dispatcher.slots.max = 1;
  updateRig(host, rigId, { paused: false });
  dispatcher.refresh();
  updateRig(host, rigId, { paused: true });
  await expect.poll(() => dispatcher.isBusy).toBe(false);
  updateRig(host, rigId, { paused: false });
  dispatcher.refresh();
  await expect.poll(() => rigById(host, rigId).generation).toBe(1);
});
