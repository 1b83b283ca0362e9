import { chmodSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { bind } from "../../rigs/binding.ts";
import { keptById, updateKept } from "../../store/repositories/kept.ts";
import { rigByName } from "../../store/repositories/rigs.ts";
import { workspaceChores } from "../chores.ts";
import { namedWorkspace } from "../find.ts";
import { keep, readHeads } from "../kept/keep.ts";
import { KEPT_FOR } from "../kept/kept.ts";

const read = (...path) => readFileSync(join(...path), "utf8");
const chores = (world) => workspaceChores(world.host(), new AbortController().signal);

function collectGarbage(world, path) {
  world.git(path, "reflog", "expire", "--expire=now", "--all");
  world.git(path, "gc", "-q", "--prune=now");
}

test("finish refuses unfinished work; forced, all of it comes back, even after slimming and git gc", async () => {
  const world = createWorld();
  const files = { ".gitignore": ".env\n", "same.sh": "same\n", "hidden.txt": "1\n", "gone.txt": "", "lib/x": "x\n" };
  const shop = await world.rig("shop", files);
  const { path, head, port } = await shop.work("a", { "a.txt": "a\n" });
  expect(await world.json(path, "finish")).toMatchObject({ exit: 2, error: { code: "unlanded_work" } });
  const dropped = world.commit(path, { "dropped.txt": "only in the reflog\n" });
  world.git(path, "reset", "-q", "--hard", head);
  world.write(path, { "a.txt": "staged\n" });
  world.git(path, "add", "a.txt");
  world.git(path, "update-index", "--assume-unchanged", "hidden.txt");
  world.write(path, { "a.txt": "edited\n", ".env": "secret", "hidden.txt": "2\n", "gone.txt": null, lib: null });
  world.write(world.root, { "outside/x": "x\n" });
  symlinkSync(join(world.root, "outside"), join(path, "lib"));
  chmodSync(join(path, "same.sh"), 0o750);
  const status = world.git(path, "status", "--porcelain", "--branch");
  expect((await world.json(path, "finish")).error.code).toBe("uncommitted_work");

  const { keptId } = await world.ok(path, "finish", "--force");
  expect(existsSync(path)).toBe(false);
  expect(world.git(shop.path, "branch")).toBe("* main");
  expect(world.git(shop.path, "worktree", "list").split("\n")).toHaveLength(1);
  await chores(world);
  expect(readdirSync(keptById(world.host(), keptId).files).sort()).toEqual([
    ".env",
    ".git",
    "a.txt",
    "hidden.txt",
    "lib",
  ]);
  expect(read(world.root, "outside/x")).toBe("x\n");
  collectGarbage(world, shop.path);

  expect(await world.ok(shop.path, "restore", "a")).toMatchObject({ item: "a", path, port });
  expect(world.git(path, "status", "--porcelain", "--branch")).toBe(status);
  expect([".env", "a.txt", "hidden.txt", "same.sh"].map((name) => read(path, name))).toEqual([
    "secret",
    "edited\n",
    "2\n",
    "same\n",
  ]);
  expect(statSync(join(path, "same.sh")).mode & 0o777).toBe(0o750);
  expect(world.git(path, "show", ":a.txt", `${dropped}:dropped.txt`)).toBe("staged\nonly in the reflog");
  expect(world.git(shop.path, "for-each-ref", "refs/slipway/kept")).toBe("");
});

test("slimming spares a file that was written after it was hashed", async () => {
  const world = createWorld();
  world.settings("[workspaces]\nspares = 0\n");
  const shop = await world.rig();
  const { path } = await world.ok(shop.path, "start", "a");
  // `finish`, or a `start` that wants spares, would summon the runner, which would slim it first.
  const binding = await bind(world.host(), rigByName(world.host(), "shop"));
  const workspace = namedWorkspace(binding, "a");
  const { files } = await keep(binding, workspace, await readHeads(binding, workspace));
  // The list is written between hashing and deleting, and the signal is read before each deletion.
  const signal = {
    get aborted() {
      if (existsSync(join(files, "../dropped.json")) && existsSync(join(files, "slipway.toml")))
        world.write(files, { "README.md": "late" });
      return false;
    },
  };
  await workspaceChores(world.host(), signal);
  expect(readdirSync(files).sort()).toEqual([".git", "README.md"]);
  await world.ok(shop.path, "restore", "a");
  expect(read(path, "README.md")).toBe("late");
});

test("a detached commit and a merge under way are refused, and kept when forced", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await world.ok(shop.path, "start", "a");
  world.git(path, "checkout", "-q", "--detach");
  const head = world.commit(path, { "README.md": "ours\n" });
  expect((await world.json(path, "finish")).error.code).toBe("unlanded_work");
  const tip = shop.push({ "README.md": "theirs\n" });
  expect((await world.json(path, "update")).exit).toBe(3);
  await world.ok(path, "finish", "--force");
  await chores(world);
  collectGarbage(world, shop.path);
  await world.ok(shop.path, "restore", "a");
  expect(world.git(path, "rev-parse", "HEAD", "MERGE_HEAD")).toBe(`${head}\n${tip}`);
  expect(world.git(path, "status", "--porcelain")).toBe("UU README.md");
});

test("each removal of an item is kept for 7 days, and restore overwrites nothing", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const first = await shop.work("a", { "first.txt": "" });
  const older = await world.ok(shop.path, "finish", "a", "--force");
  await shop.work("a", { "second.txt": "" });
  expect((await world.json(shop.path, "restore", "a")).error.hint).toContain(`--id ${older.keptId}`);
  const newer = await world.ok(shop.path, "finish", "a", "--force");
  expect((await world.ok(shop.path, "list", "--kept")).kept.map(({ id }) => id)).toEqual([newer.keptId, older.keptId]);

  world.write(first.path, { "squatter.txt": "" });
  world.git(shop.path, "branch", "slipway/a");
  const back = await world.ok(shop.path, "restore", "a", "--id", older.keptId);
  expect(back).toMatchObject({ path: `${first.path}-2`, branch: "slipway/a-2" });
  expect(world.git(back.path, "rev-parse", "HEAD") + world.git(back.path, "status", "--porcelain")).toBe(first.head);
  expect(readdirSync(first.path)).toEqual(["squatter.txt"]);

  const last = await world.ok(shop.path, "finish", "a", "--force");
  const age = (id, ms) => updateKept(world.host(), keptById(world.host(), id), { keptAt: Date.now() - ms });
  age(newer.keptId, KEPT_FOR + 1000);
  age(last.keptId, KEPT_FOR - 3_600_000);
  await chores(world);
  expect((await world.ok(shop.path, "list", "--kept")).kept).toMatchObject([{ id: last.keptId }]);
  age(last.keptId, KEPT_FOR + 1000);
  await chores(world);
  expect(readdirSync(join(world.home, "kept"))).toEqual([]);
  expect(world.git(shop.path, "for-each-ref", "refs/slipway/kept")).toBe("");
  expect((await world.json(shop.path, "restore", "a")).error.code).toBe("nothing_kept");
});

test("finish leaves alone a moved folder, and a link or a clone that took its place", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await world.ok(shop.path, "start", "a");
  const refusal = async (cwd) => (await world.json(cwd, "finish", "a", "--force")).error?.code;
  const moved = join(world.root, "moved");
  renameSync(path, moved);
  expect(await refusal(moved)).toBe("workspace_moved");
  symlinkSync(moved, path);
  expect(await refusal(shop.path)).toBe("holds_checkout");
  rmSync(path);
  world.git(world.root, "clone", "-q", shop.path, path);
  expect(await refusal(shop.path)).toBe("holds_checkout");
});

test("finish refuses a workspace that holds a worktree of the user's own clone", async () => {
  const world = createWorld();
  const client = world.repository("shop");
  await world.ok(client.path, "init");
  const { path } = await world.ok(client.path, "start", "a");
  world.git(client.path, "worktree", "add", "-q", "--detach", join(path, "inner"));
  expect((await world.json(client.path, "finish", "a", "--force")).error.code).toBe("holds_checkout");
});
