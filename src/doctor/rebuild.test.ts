import { cpSync, existsSync, readdirSync, readFileSync, rmSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { styledRig } from "../../test/own-work.ts";
import { createWorld } from "../../test/world.ts";
import { connect } from "../store/database/sqlite.ts";

const bytesOf = (path) => (existsSync(path) ? readFileSync(path).toString("hex") : undefined);
const databaseFinding = ({ data }) => data.checks.find(({ name }) => name === "database");

const DAMAGE = {
  garbage: (path) => writeFileSync(path, "Not a database. ".repeat(500)),
  truncated: (path) => truncateSync(path, 8192),
  "overwritten after its first page": (path) => writeFileSync(path, readFileSync(path).fill(7, 4096)),
  emptied: (path) => truncateSync(path, 0),
  deleted: (path) => rmSync(path),
};

test("a damaged database is refused and kept, and doctor rebuilds it", async () => {
  const world = createWorld();
  const file = join(world.home, "slipway.db");
  const shop = await world.rig();
  const inShop = (...args) => world.ok(shop.path, ...args);
  await world.ok(world.root, "project", "create", "Book", "--slug", "book");
  world.commit((await inShop("--rig", "book", "start", "notes")).path, { "notes.md": "Soon\n" });
  await inShop("--rig", "book", "land", "notes");
  await shop.work("first", { "a.txt": "a" });
  const first = await inShop("land", "first");
  const { path } = await shop.work("A draft", { "draft.txt": "draft" });
  world.write(path, { "untracked.txt": "mine" });
  await inShop("finish", "A draft", "--force");
  await inShop("pause");
  await shop.work("queued", { "b.txt": "b" });
  const queued = await inShop("land", "queued", "--no-wait");
  const views = () => Promise.all([inShop("rig", "list"), inShop("project", "list"), inShop("list", "--kept")]);
  const before = await views();

  for (const [name, damage] of Object.entries(DAMAGE)) {
    await inShop("stop");
    const last = connect(file, 5000);
    last.exec("PRAGMA wal_checkpoint(TRUNCATE)");
    last.close();
    damage(file);
    const bytes = bytesOf(file);
    const { error } = await world.json(shop.path, "start", "more");
    expect(error, name).toMatchObject({ code: "damaged_database", hint: expect.stringContaining("slipway doctor") });
    expect(bytesOf(file), name).toBe(bytes);
    const { ok, message } = databaseFinding(await world.json(world.root, "doctor"));
    expect([ok, message], name).toEqual([true, expect.stringContaining("2 rigs, 3 workspaces and 1 project")]);
    expect(bytesOf(join(/kept in (.*)\./.exec(message)?.[1] ?? world.root, "slipway.db")), name).toBe(bytes);
  }

  // The runner that the last rebuild started is at work on the file that goes.
  await inShop("--rig", "book", "project", "deploy");
  rmSync(file);
  expect(databaseFinding(await world.json(world.root, "doctor")).ok).toBe(true);
  expect(await views()).toEqual(before);
  expect(await inShop("land", "first")).toMatchObject({ id: first.id, commit: first.commit, generation: 1 });
  expect((await world.json(shop.path, "wait", queued.id)).data.failure.code).toBe("record_lost");
  await inShop("resume");
  expect(await inShop("land", "queued")).toMatchObject({ id: queued.id + 1, generation: 2 });
  await inShop("restore", "A draft");
  expect(world.git(path, "status", "--porcelain")).toBe("?? untracked.txt");
  const rolledBack = await world.json(shop.path, "--rig", "book", "project", "rollback", "--to", "0");
  expect(rolledBack).toMatchObject({ exit: 1, data: { canonical: { generation: 2 } } });
  expect(rolledBack.data.app.releases[0]).toMatchObject({
    generation: 2,
    failureReason: expect.stringMatching(/no code/),
  });
});

test("a newer Slipway's database is refused, and neither it nor its log changes", async () => {
  const world = createWorld();
  const { path } = world.repository();
  world.write(world.root, { "newer/.keep": "" });
  const newer = connect(join(world.root, "newer/slipway.db"), 0);
  newer.exec("PRAGMA journal_mode = WAL; PRAGMA user_version = 99; CREATE TABLE future (id)");
  // Copied while it is open, as if that Slipway had been killed.
  cpSync(join(world.root, "newer"), world.home, { recursive: true });
  newer.close();
  const files = () => ["slipway.db", "slipway.db-wal"].map((name) => bytesOf(join(world.home, name)));
  const before = files();
  for (const args of [["init"], ["rig", "list"], ["stop"]])
    expect(await world.json(path, ...args)).toMatchObject({ exit: 2, error: { code: "newer_database" } });
  const finding = databaseFinding(await world.json(path, "doctor"));
  expect(finding).toMatchObject({ ok: false, hint: expect.stringContaining("Upgrade") });
  expect(files()).toEqual(before);
  expect(readdirSync(world.home).filter((name) => name.startsWith("damaged"))).toEqual([]);
});

test("a rebuilt database still knows all the commits of a rebase, and what was reverted", async () => {
  const { world, shop, ok, json, onMain } = await styledRig("rebase");
  async function rebuild() {
    await ok("stop");
    for (const ending of ["", "-wal", "-shm"]) rmSync(join(world.home, `slipway.db${ending}`), { force: true });
    await json("doctor");
  }
  world.commit((await shop.work("a", { one: "1\n" })).path, { two: "2\n" });
  const { id } = await ok("land", "a");
  await rebuild();
  const revert = await ok("revert", id);
  expect(onMain("ls-tree", "--name-only", "main", "one", "two")).toBe("");
  await rebuild();
  expect((await ok("wait", id)).revertedBy).toBe(revert.id);
});
