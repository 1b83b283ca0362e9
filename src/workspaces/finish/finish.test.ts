import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import {
  chmodSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWorld, ENTRY } from "../../../test/world.ts";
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

test("a process or a foreign worktree inside refuses even --force; the caller's own pipeline does not", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await world.ok(shop.path, "start", "a");
  const worker = spawn("sleep", ["100"], { cwd: path });
  onTestFinished(() => void worker.kill());
  const refused = await world.json(shop.path, "finish", "a", "--force");
  expect(refused).toMatchObject({ exit: 2, error: { message: expect.stringContaining(`sleep (pid ${worker.pid})`) } });
  worker.kill();
  await once(worker, "exit");
  world.git(shop.path, "worktree", "add", "-q", "--detach", join(path, "inner"));
  expect((await world.json(shop.path, "finish", "a", "--force")).error.code).toBe("holds_checkout");
  world.git(shop.path, "worktree", "remove", join(path, "inner"));
  const script = ['"$0" "$1" finish | cat | cat', process.execPath, ENTRY];
  expect(execFileSync("sh", ["-c", ...script], { cwd: path, env: world.env, stdio: "pipe" }).toString()).toContain(
    "Finished",
  );
});

test("the shell that finished its workspace still finds the rig, even when the home is a link", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await world.ok(shop.path, "start", "a");
  symlinkSync(world.home, join(world.root, "link"));
  const script =
    'for words in finish list status gc "start b" "diff b" "finish b" "restore a"; do "$0" "$1" $words; done; git branch --show-current';
  const options = { cwd: path, env: { ...world.env, SLIPWAY_HOME: join(world.root, "link") }, stdio: "pipe" };
  expect(execFileSync("sh", ["-ec", script, process.execPath, ENTRY], options).toString()).toMatch(/\nslipway\/a\n$/);
});

test("a probe that cannot see the processes protects the workspace, even from --force", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await world.ok(shop.path, "start", "a");
  const withoutProc = ["--dev-bind", "/", "/", "--tmpfs", "/proc", process.execPath, ENTRY];
  const { stdout } = spawnSync("bwrap", [...withoutProc, "finish", "a", "--force", "--json"], {
    cwd: shop.path,
    env: world.env,
  });
  expect(JSON.parse(stdout.toString()).error.code).toBe("probe_failed");
  expect(await world.ok(path, "finish")).toMatchObject({ path });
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

test("a removal that fails leaves the workspace as it was, and another file system is no obstacle", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const elsewhere = mkdtempSync("/dev/shm/slipway-test-");
  onTestFinished(() => rmSync(elsewhere, { recursive: true }));
  const { path } = await shop.work("a", { "a.txt": "a\n" }, "--path", join(elsewhere, "a"));
  world.write(world.home, { kept: "a file where the folder belongs" });
  expect((await world.json(path, "finish", "--force")).error.code).toBe("removal_failed");
  expect((await world.ok(path, "diff")).paths).toEqual(["a.txt"]);
  world.write(world.home, { kept: null });
  await world.ok(path, "finish", "--force");
  await chores(world);
  expect(readdirSync(elsewhere)).toEqual([expect.stringMatching(/^\.slipway-\w+-kept$/)]);
  await world.ok(shop.path, "restore", "a");
  expect([readdirSync(elsewhere), read(path, "a.txt")]).toEqual([["a"], "a\n"]);
});

test("submodules and LFS files are there, follow an update, and a submodule's commit survives removal", async () => {
  const world = createWorld();
  world.git(world.root, "config", "--global", "protocol.file.allow", "always");
  world.git(world.root, "lfs", "install", "--skip-repo");
  const library = world.repository("library");
  const shop = world.repository("shop", { ".gitattributes": "*.bin filter=lfs -text\n", "big.bin": "big\n" });
  world.git(shop.path, "submodule", "add", "-q", "../library.git", "vendor/library");
  world.commit(shop.path, {}, "Add the library");
  world.git(shop.path, "push", "-q");
  const rig = join(world.root, "rig");
  world.git(world.root, "clone", "-q", "-o", "upstream", shop.canonical, rig);
  await world.ok(world.root, "rig", "add", rig);
  // Two of the four come from spares.
  expect(await world.ok(rig, "refill")).toEqual({ spares: 2 });
  const started = await Promise.all(["a", "b", "c", "d"].map((item) => world.ok(rig, "start", item)));
  for (const { path } of started)
    expect(read(path, "big.bin") + read(path, "vendor/library/README.md")).toBe("big\nlibrary\n");

  const [{ path }] = started;
  library.push({ "next.txt": "next\n" });
  world.git(join(shop.path, "vendor/library"), "pull", "-q");
  world.commit(shop.path, {}, "Move the library");
  world.git(shop.path, "push", "-q");
  await world.ok(path, "update");
  expect(read(path, "vendor/library/next.txt")).toBe("next\n");

  const inner = world.commit(join(path, "vendor/library"), { "mine.txt": "mine\n" });
  world.commit(path, {}, "Use my commit");
  await world.ok(path, "finish", "--force");
  await chores(world);
  const back = await world.ok(rig, "restore", "a", "--path", "../somewhere/else");
  expect(world.git(join(back.path, "vendor/library"), "rev-parse", "HEAD")).toBe(inner);
  expect(world.git(back.path, "status", "--porcelain") + read(back.path, "big.bin")).toBe("big\n");

  rmSync(back.path, { recursive: true });
  await world.ok(rig, "start", "a");
  expect(read(back.path, "vendor/library/mine.txt")).toBe("mine\n");
});
