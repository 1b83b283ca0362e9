import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";
import { rigByName } from "../../store/repositories/rigs.ts";
import { updateWorkspace, workspaceByItem } from "../../store/repositories/workspaces.ts";
import { workspaceChores } from "../chores.ts";

const read = (...parts) => readFileSync(join(...parts), "utf8");
const list = (folder) => (existsSync(folder) ? readdirSync(folder) : []);
const soon = (check) => expect.poll(check);

function inPools(world, prefix = "ready-") {
  const root = join(world.home, "spares");
  const folders = list(root).flatMap((pool) => list(join(root, pool)).map((name) => [join(root, pool, name), name]));
  return folders.filter(([, name]) => name.startsWith(prefix)).map(([folder]) => folder);
}

/** With the runner stopped, only the test fills the pool. */
async function stoppedRig(files) {
  const world = createWorld();
  const shop = await world.rig("shop", files);
  await world.ok(shop.path, "stop");
  return { world, shop, fill: async () => (await world.ok(shop.path, "refill")).spares };
}

/** Starts an item, proves it a clean checkout of its base, and tells whether it took a spare. */
async function start(world, shop, ...args) {
  const spares = inPools(world).map((folder) => statSync(join(folder, "files")).ino);
  const workspace = await world.ok(shop.path, "start", ...args);
  expect(world.git(workspace.path, "status", "--porcelain")).toBe("");
  expect(world.git(workspace.path, "rev-parse", "HEAD", "--abbrev-ref", "HEAD")).toBe(
    `${workspace.base}\n${workspace.branch}`,
  );
  return { ...workspace, isWarm: spares.includes(statSync(workspace.path).ino) };
}

test("start switches a spare to its base, and checks out anew where that would give something else", async () => {
  const { world, shop, fill } = await stoppedRig({ "old/a.txt": "a\n", "b.txt": "b\n" });
  const first = shop.tip();
  expect(await fill()).toBe(2);
  expect(world.git(shop.path, "worktree", "list").split("\n")).toHaveLength(1);
  await world.ok(shop.path, "rig", "verify", "shop");
  shop.push({ old: null, "c.txt": "c\n" });
  const moved = await start(world, shop, "moved");
  expect([moved.isWarm, moved.base, existsSync(join(moved.path, "old"))]).toEqual([true, shop.tip(), false]);
  expect(await fill()).toBe(2);
  const back = await start(world, shop, "back", "--from", first, "--path", join(world.root, "new/place"));
  expect([back.isWarm, read(back.path, "old/a.txt")]).toEqual([true, "a\n"]);

  mkdirSync(join(world.root, "mine"));
  expect((await start(world, shop, "mine", "--path", join(world.root, "mine"))).isWarm).toBe(false);
  shop.push({ ".gitattributes": "b.txt eol=crlf\n" });
  expect(read((await start(world, shop, "attributes")).path, "b.txt")).toBe("b\r\n");
  await fill();
  world.git(shop.path, "config", "core.autocrlf", "true");
  expect(read((await start(world, shop, "setting")).path, "c.txt")).toBe("c\r\n");
});

test("a spare serves another target, but not other attributes or LFS settings of the user's", async () => {
  const { world, shop, fill } = await stoppedRig();
  const first = shop.tip();
  world.git(shop.canonical, "branch", "release", first);
  shop.push({ "later.txt": "later\n" });
  await world.ok(shop.path, "start", "fetches");
  await fill();
  const into = await start(world, shop, "into", "--into", "release");
  expect([into.isWarm, into.base, existsSync(join(into.path, "later.txt"))]).toEqual([true, first, false]);
  world.write(world.env.HOME, { ".config/git/attributes": "*.md eol=crlf\n" });
  expect(read((await start(world, shop, "attributes")).path, "README.md")).toBe("shop\r\n");
  await world.run(shop.path, ["refill"], { env: { GIT_LFS_SKIP_SMUDGE: "1" } });
  expect([inPools(world).length, (await start(world, shop, "lfs")).isWarm]).toEqual([2, false]);
});

test("a burst shares no spare, and a damaged spare or a cut-off claim costs nothing", async () => {
  const { world, shop, fill } = await stoppedRig();
  await fill();
  const burst = await Promise.all(["a", "b", "c"].map((item) => world.ok(shop.path, "start", item)));
  for (const { path } of burst)
    expect([world.git(path, "status", "-s"), read(path, "README.md")]).toEqual(["", "shop\n"]);
  expect(inPools(world)).toEqual([]);

  // As if killed right after the spare's files were moved.
  const host = world.host();
  const cut = updateWorkspace(host, workspaceByItem(host, rigByName(host, "shop").id, "a"), { state: "starting" });
  rmSync(join(shop.path, ".git/worktrees", cut.worktree), { recursive: true });
  rmSync(join(cut.path, ".git"));
  await start(world, shop, "a");

  await fill();
  const [one, other] = inPools(world);
  renameSync(one, one.replace("ready-", "draft-"));
  rmSync(join(other, "index"));
  expect((await start(world, shop, "d")).isWarm).toBe(false);
  expect(await fill()).toBe(2);
  expect([...inPools(world, "draft-"), ...inPools(world, "claimed-")]).toEqual([]);
});

test("the runner refills after start, follows landings, rests, and drops the pool when told", async () => {
  const world = createWorld();
  const [shop] = [await world.rig(), await world.rig("unused")];
  const commits = () => inPools(world).map((folder) => JSON.parse(read(folder, "spare.json")).commit);
  const work = await shop.work("one", { "a.txt": "a\n" });
  await soon(commits).toEqual([shop.tip(), shop.tip()]);
  await world.ok(work.path, "land");
  await soon(commits).toEqual([shop.tip(), shop.tip()]);
  await world.ok(shop.path, "stop");

  const chores = () => workspaceChores(world.host(), new AbortController().signal);
  await chores();
  const leftover = join(inPools(world)[0], "../draft-left");
  mkdirSync(leftover);
  await chores();
  expect(existsSync(leftover), "a refill would have swept it").toBe(true);

  world.settings("[workspaces]\nspares = 0\n");
  await chores();
  await world.ok(shop.path, "start", "two");
  expect(list(join(world.home, "spares"))).toEqual([]);
  world.settings("");
  await world.ok(shop.path, "--rig", "shop", "refill");
  await world.ok(world.root, "rig", "remove", "shop", "--force");
  await chores();
  expect(list(join(world.home, "spares"))).toEqual([]);
});

const CACHED = {
  ".gitignore": "deps/\n",
  lock: "one\n",
  "slipway.toml": policy(
    "true",
    `[toolchain]\nrun = "mkdir -p deps/lib && cp lock deps/lib/version && echo same > deps/lib/edited"\n` +
      `[[checkout.cache]]\nkey = ["lock"]\npaths = ["deps"]\nworkspaces = true\n`,
  ),
};

test("a workspace gets its own copy of today's cache, which finish drops and restore brings back", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", CACHED);
  async function landAndRest(item, files) {
    await world.ok((await shop.work(item, files)).path, "land");
    await world.ok(shop.path, "stop");
  }
  await landAndRest("first", { "a.txt": "a\n" });
  await world.ok(shop.path, "refill");
  const warm = await start(world, shop, "warm");
  expect([warm.isWarm, read(warm.path, "deps/lib/version")]).toEqual([true, "one\n"]);
  world.write(warm.path, { "deps/lib/edited": "mine\n", "deps/added": "mine\n" });
  expect(read((await start(world, shop, "other")).path, "deps/lib/edited")).toBe("same\n");

  async function finishAndSlim() {
    await world.ok(shop.path, "finish", "warm");
    const [kept] = list(join(world.home, "kept"));
    await soon(() => list(join(world.home, "kept", kept, "files/deps/lib"))).toEqual(["edited"]);
    await world.ok(shop.path, "stop");
  }
  await finishAndSlim();
  const contents = () => ["lib/edited", "added"].map((name) => read(warm.path, "deps", name));
  expect((await world.json(shop.path, "restore", "warm")).stderr).not.toContain("--setup");
  expect([read(warm.path, "deps/lib/version"), ...contents()]).toEqual(["one\n", "mine\n", "mine\n"]);

  await world.ok(shop.path, "refill");
  await landAndRest("second", { lock: "two\n" });
  const later = await start(world, shop, "later");
  expect(read(later.path, "deps/lib/version")).toBe("two\n");
  const time = (name) => statSync(join(later.path, name)).mtimeMs;
  expect(time("README.md")).toBeGreaterThan(time("deps/lib/version"));

  await finishAndSlim();
  rmSync(join(world.home, "caches"), { recursive: true });
  expect((await world.json(shop.path, "restore", "warm")).stderr).toContain("slipway start warm --setup");
  expect(contents()).toEqual(["mine\n", "mine\n"]);
});
