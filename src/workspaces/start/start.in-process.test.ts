import { existsSync, readdirSync, readFileSync, readlinkSync, renameSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createWorld } from "../../../test/world.ts";
import { rigByName, updateRig } from "../../store/repositories/rigs.ts";

const read = (...path) => readFileSync(join(...path), "utf8");

test("a workspace is cut from the canonical's tip, and starting again returns it", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const tip = shop.push({ "new.txt": "new\n" });
  const first = await world.ok(shop.path, "start", "fix", "--agent", "one");
  expect(first).toMatchObject({ item: "fix", branch: "slipway/fix", base: tip, created: true });
  expect(world.git(first.path, "status", "--porcelain", "--branch")).toBe("## slipway/fix");
  expect((await world.run(first.path, ["start", "fix"])).stdout).toBe(`${first.path}\n`);

  const head = world.commit(first.path, { "a.txt": "a\n" });
  const side = shop.push({ "side.txt": "s\n" }, "side");
  for (const [index, [from, base]] of [
    ["fix", head],
    ["slipway/fix", head],
    ["side", side],
    ["main", tip],
  ].entries())
    expect((await world.ok(shop.path, "start", `from-${index}`, "--from", from)).base).toBe(base);
  expect(await world.ok(shop.path, "start", "back", "--into", "side")).toMatchObject({ base: side, target: "side" });
  expect(world.git(shop.path, "status", "--porcelain")).toBe("");
});

test("any text is an item, and no ref clashes", async () => {
  const world = createWorld();
  const shop = await world.rig();
  world.git(shop.path, "branch", "slipway/billing/x");
  const items = ["billing", "Billing", "billing/x", "../..", "--force", "a\nb $(x)", "船".repeat(200), "x.lock"];
  for (const item of items) {
    const { path, branch } = await world.ok(shop.path, "start", "--", item);
    expect(path.startsWith(join(world.home, "workspaces/shop/"))).toBe(true);
    expect(world.git(path, "branch", "--show-current")).toBe(branch);
  }
  expect((await world.ok(shop.path, "list")).workspaces.map(({ item }) => item)).toEqual(items);
});

test("a refused or failed start leaves nothing behind", async () => {
  const world = createWorld();
  const shop = await world.rig();
  world.git(shop.path, "branch", "slipway");
  const other = await world.ok(shop.path, "start", "other");
  expect(other.branch).toBe("slipway-other");
  world.write(world.root, { "full/mine.txt": "mine" });
  const lost = shop.push({ "lost.txt": "lost\n" }, "lost");
  world.git(shop.path, "fetch", "-q");
  const blob = world.git(shop.path, "rev-parse", `${lost}:lost.txt`);
  rmSync(join(shop.path, ".git/objects", blob.slice(0, 2), blob.slice(2)));
  const state = () => [
    world.git(shop.path, "branch"),
    world.git(shop.path, "worktree", "list"),
    readdirSync(join(other.path, "..")),
  ];
  const before = state();
  for (const [code, ...args] of [
    ["bad_item", "x".repeat(201)],
    ["unknown_ref", "a", "--from=--all"],
    ["unknown_target", "a", "--into", "nowhere"],
    ["bad_path", "a", "--path", "../full"],
    ["bad_path", "a", "--path", "../full/mine.txt"],
    ["bad_path", "a", "--path", "inside-the-rig"],
    ["bad_path", "a", "--path", join(other.path, "inner")],
    ["git_failed", "a", "--from", lost],
  ])
    expect((await world.json(shop.path, "start", ...args)).error?.code).toBe(code);
  expect(state()).toEqual(before);
  expect((await world.ok(shop.path, "start", "a", "--path", "../my place")).path).toBe(join(world.root, "my place"));
});

test("a port that something listens on is not leased", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { port } = await world.ok(shop.path, "start", "a");
  await world.ok(shop.path, "finish", "a");
  const server = createServer();
  await new Promise((resolve) => server.listen(port, "127.0.0.1", resolve));
  onTestFinished(() => void server.close());
  expect((await world.ok(shop.path, "restore", "a")).port).not.toBe(port);
});

test(".worktreeinclude brings ignored files from the client, then the rig", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", {
    ".gitignore": ".env*\ndeps/\nbuild/\n",
    ".worktreeinclude": "\uFEFF.env*\r\n\r\ndeps/\r\nnotes.txt\r\n",
  });
  const client = join(world.root, "client");
  world.git(world.root, "clone", "-q", shop.canonical, client);
  updateRig(world.host(), rigByName(world.host(), "shop").id, { client });
  world.write(client, { ".env": "client", "deps/tool.js": "tool", "build/out": "", "notes.txt": "" });
  world.write(shop.path, { ".env": "rig", ".env.rig": "rig" });
  symlinkSync("tool.js", join(client, "deps/relative"));
  symlinkSync(join(client, "README.md"), join(client, "deps/absolute"));
  const { data, stderr } = await world.json(client, "start", "a");
  expect([".env", ".env.rig", "deps/tool.js"].map((name) => read(data.path, name))).toEqual(["client", "rig", "tool"]);
  expect(["relative", "absolute"].map((name) => readlinkSync(join(data.path, "deps", name)))).toEqual([
    "tool.js",
    "../README.md",
  ]);
  expect(["build", "notes.txt"].filter((name) => existsSync(join(data.path, name)))).toEqual([]);
  expect(stderr).toContain("notes.txt");

  shop.push({ deps: "a file where the client has a folder" });
  const blocked = await world.json(client, "start", "b");
  expect([read(blocked.data.path, ".env"), blocked.stderr]).toEqual([
    "client",
    expect.stringContaining("deps/tool.js"),
  ]);
});

test("a folder that was moved, deleted or unregistered by hand has a way back", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const { path } = await shop.work("a", { "a.txt": "a\n" });
  const moved = join(world.root, "moved");
  renameSync(path, moved);
  world.git(shop.path, "worktree", "prune");
  expect((await world.json(moved, "diff")).error).toMatchObject({
    code: "workspace_moved",
    hint: expect.stringContaining(moved),
  });
  expect((await world.ok(shop.path, "list")).workspaces).toMatchObject([
    { ahead: 1, problem: expect.stringContaining("missing") },
  ]);
  await world.ok(moved, "start", "a", "--path", ".");
  expect((await world.ok(moved, "diff")).paths).toEqual(["a.txt"]);

  world.write(moved, { "staged.txt": "s\n" });
  world.git(moved, "add", "-A");
  rmSync(moved, { recursive: true });
  expect((await world.json(shop.path, "update", "a")).error.code).toBe("workspace_missing");
  await world.ok(shop.path, "start", "a");
  expect(world.git(moved, "status", "--porcelain")).toBe("A  staged.txt");

  rmSync(join(shop.path, ".git/worktrees"), { recursive: true });
  expect((await world.json(shop.path, "diff", "a")).error.code).toBe("workspace_unregistered");
  await world.ok(shop.path, "start", "a");
  expect(world.git(moved, "status", "--porcelain")).toBe("?? staged.txt");

  rmSync(moved, { recursive: true });
  expect((await world.json(shop.path, "finish", "a")).error.code).toBe("unlanded_work");
  await world.ok(shop.path, "finish", "a", "--force");
  await world.ok(shop.path, "restore", "a");
  expect(read(moved, "a.txt")).toBe("a\n");
});
