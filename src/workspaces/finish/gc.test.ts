import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";
import { keptById } from "../../store/repositories/kept.ts";

test("gc reaps what landed by ancestry, tree or patch id, and says why it kept the rest", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { ".gitignore": ".env\n" });
  const foreign = join(world.root, "foreign");
  world.git(shop.path, "worktree", "add", "-q", "-b", "foreign", foreign);
  const land = async (item) => {
    const workspace = await shop.work(item, { [`${item}.txt`]: `${item}\n` });
    world.git(workspace.path, "push", "-q", "origin", "HEAD:main");
    return workspace.path;
  };
  const follower = await world.ok(shop.path, "start", "follower");
  const merged = await land("merged");
  world.write(merged, { ".env": "secret" });
  world.write(await land("dirty"), { "more.txt": "" });
  const occupied = await land("occupied");
  await shop.work("squashed", { "s.txt": "s\n" });
  shop.push({ "s.txt": "s\n", "also.txt": "" });
  world.commit((await shop.work("patched", { "p.txt": "1\n" })).path, { "p.txt": "2\n" });
  shop.push({ "p.txt": "2\n" });
  shop.push({ "p.txt": "changed since\n" });
  await shop.work("indented", { "i.py": "  pass\n" });
  shop.push({ "i.py": "pass\n" });
  await world.ok(follower.path, "update");

  const early = await world.ok(shop.path, "gc");
  expect(early.removed).toEqual([]);
  expect(early.kept).toContainEqual({ item: "merged", reason: expect.stringContaining("idle for 10m") });
  world.settings('[workspaces]\nidle = "0s"\n');
  const planned = await world.ok(occupied, "gc", "--dry-run");
  expect(existsSync(merged)).toBe(true);
  const done = await world.ok(occupied, "gc");
  expect([planned.removed, done.removed]).toEqual(Array(2).fill(["merged", "squashed", "patched"]));
  expect(done.kept).toEqual([
    { item: "follower", reason: expect.stringContaining("commit of its own") },
    { item: "dirty", reason: expect.stringContaining("more.txt") },
    { item: "occupied", reason: expect.stringContaining("A process is working") },
    { item: "indented", reason: expect.stringContaining("not landed") },
  ]);
  expect([merged, foreign].map(existsSync)).toEqual([false, true]);
  expect((await world.json(foreign, "finish", "--force")).error.code).toBe("no_workspace");
  await world.ok(shop.path, "finish", "follower");
  await world.ok(shop.path, "restore", "merged");
  expect(existsSync(join(merged, ".env"))).toBe(true);
});

test("an open submission keeps a workspace; once the gate has landed it, gc reaps it and the runner slims it", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("true", '[landing]\nstyle = "squash"\n') });
  const { path } = await shop.work("a", { "a.txt": "a\n" });
  world.settings('[workspaces]\nidle = "0s"\n');
  await world.ok(path, "pause");
  const { id } = await world.ok(path, "land", "--no-wait");
  expect((await world.json(path, "finish")).error.hint).toContain(`slipway wait ${id}`);
  expect((await world.ok(shop.path, "gc")).kept).toEqual([
    { item: "a", reason: expect.stringContaining("submission") },
  ]);
  await world.ok(path, "resume");
  await world.ok(path, "wait", id);
  shop.push({ "a.txt": "changed since\n" });
  expect((await world.ok(shop.path, "gc")).removed).toEqual(["a"]);
  const [kept] = (await world.ok(shop.path, "list", "--kept")).kept;
  await expect.poll(() => readdirSync(keptById(world.host(), kept.id).files)).toEqual([".git"]);
});
