import { chmodSync, existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";

test("list, diff and update follow a conflict from warning to resolution", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await shop.work("a", { "README.md": "ours\n" }, "--agent", "one");
  await world.ok(shop.path, "start", "idle");
  world.write(path, { "new file.txt": "new\n" });
  shop.push({ "README.md": "theirs\n", "other.txt": "other\n" });
  expect((await world.ok(shop.path, "list")).workspaces).toMatchObject([
    { item: "a", path, dirty: true, ahead: 1, behind: 1, conflicts: ["README.md"], agent: "one" },
    { item: "idle", dirty: false, ahead: 0, behind: 1, conflicts: [], agent: null },
  ]);
  expect((await world.run(path, ["list"])).stdout).toMatch(/^a +dirty, 1 conflict +1 +1 +one/m);
  expect((await world.run(path, ["diff"])).stdout).toMatch(/\+ours.*\+new/s);
  expect(world.git(path, "status", "--porcelain")).toBe('?? "new file.txt"');

  const lock = join(world.git(path, "rev-parse", "--absolute-git-dir"), "index.lock");
  writeFileSync(lock, "");
  const { error } = await world.json(path, "update");
  expect(error).toMatchObject({ code: "git_locked", hint: expect.stringContaining(lock) });
  rmSync(lock);
  expect(await world.json(path, "update")).toMatchObject({ exit: 3, data: { item: "a", paths: ["README.md"] } });
  expect(await world.json(path, "update")).toMatchObject({ exit: 3, data: { paths: ["README.md"] } });
  expect(readFileSync(join(path, "README.md"), "utf8")).toContain("<<<<<<<");
  expect((await world.ok(path, "diff")).paths).toEqual(["README.md", "new file.txt"]);
  world.commit(path, { "README.md": "both\n" });
  expect(await world.ok(path, "update")).toMatchObject({ outcome: "current", paths: [] });
  expect((await world.json(shop.path, "update")).error.code).toBe("no_workspace");
  expect((await world.json(shop.path, "diff", "b")).error.code).toBe("unknown_item");
});

test("update overwrites no uncommitted or ignored file, never stashes, and runs no hook", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { ".gitignore": ".env\n", "kept.txt": "kept\n" });
  const ran = join(world.root, "ran");
  for (const hook of ["post-checkout", "post-merge", "pre-merge-commit"]) {
    world.write(shop.path, { [`.git/hooks/${hook}`]: `#!/bin/sh\ntouch ${ran}\n` });
    chmodSync(join(shop.path, ".git/hooks", hook), 0o755);
  }
  world.git(shop.path, "config", "merge.autoStash", "true");
  world.git(shop.path, "config", "merge.ff", "only");
  const { path } = await shop.work("a", { "a.txt": "a\n" });
  shop.push({ ".gitignore": "", ".env": "theirs\n", "README.md": "theirs\n" });
  world.write(path, { ".env": "secret\n", "README.md": "edit\n", "kept.txt": "edit\n" });
  expect(await world.json(path, "update")).toMatchObject({
    exit: 2,
    error: { message: expect.stringContaining(".env, README.md.") },
  });
  expect(readFileSync(join(path, ".env"), "utf8")).toBe("secret\n");

  world.write(path, { ".env": null, "README.md": "shop\n" });
  expect(await world.ok(path, "update")).toMatchObject({ outcome: "merged", paths: [] });
  expect(world.git(path, "status", "--porcelain")).toBe("M kept.txt");
  expect(world.git(path, "rev-parse", "HEAD^2")).toBe(shop.tip());
  expect(existsSync(ran)).toBe(false);
});

test("update spares a file that the workspace stopped tracking and the target changed", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "local.json": "shared\n" });
  const { path } = await shop.work("a", { "local.json": null, ".gitignore": "local.json\n" });
  world.write(path, { "local.json": "mine\n" });
  shop.push({ "local.json": "theirs\n" });
  const { error } = await world.json(path, "update");
  expect([readFileSync(join(path, "local.json"), "utf8"), error?.code]).toEqual(["mine\n", "uncommitted_work"]);
});

test("list dates a clean index on, so git stops rereading its files, and never a dirty one", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await world.ok(shop.path, "start", "a");
  const index = world.git(path, "rev-parse", "--path-format=absolute", "--git-path", "index");
  utimesSync(index, 1000, 1000);
  expect((await world.run(path, ["list"])).stdout).toContain("clean");
  expect(statSync(index).mtimeMs).toBe(1_001_000);
  world.write(path, { "README.md": "shoP\n" });
  expect((await world.run(path, ["list"])).stdout).toContain("dirty");
  expect(statSync(index).mtimeMs).toBe(1_001_000);
});
