import { execFileSync, spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWorld, ENTRY } from "../../../test/world.ts";
import { workspaceChores } from "../chores.ts";

const read = (...path) => readFileSync(join(...path), "utf8");
const chores = (world) => workspaceChores(world.host(), new AbortController().signal);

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
