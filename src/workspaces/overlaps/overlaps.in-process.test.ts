import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";
import { contextAt } from "../../operations/context.ts";
import { commit } from "../../operations/workspaces/commit.ts";

/** Forty numbered lines, some of them replaced. */
const lines = (edits = {}) => Array.from({ length: 40 }, (_, n) => `${edits[n] ?? n}\n`).join("");

async function rig(files = {}) {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy(), "a.txt": lines(), ...files });
  /** Only the items that have any, as `other: paths`. */
  async function overlaps() {
    const { data, stderr } = await world.json(shop.path, "list");
    expect(stderr).toBe("");
    const told = ({ item, overlaps }) => [item, overlaps.map((other) => `${other.item}: ${other.paths}`)];
    return Object.fromEntries(data.workspaces.filter((one) => one.overlaps.length > 0).map(told));
  }
  return { world, shop, work: shop.work, overlaps };
}

test("an overlap is a real conflict, in a shared file or without one", async () => {
  const { world, shop, work, overlaps } = await rig({
    ".gitattributes": "NEWS merge=union\n",
    NEWS: "old\n",
    "lib/one.txt": lines({ 0: "one" }),
  });
  await work("red", { "a.txt": lines({ 1: "red" }), NEWS: "red\n" });
  await work("far", { "a.txt": lines({ 30: "far" }), NEWS: "far\n", docs: "a file" });
  await work("same", { "a.txt": lines({ 30: "far" }), "lib/new.txt": "new" });
  const blue = await work("blue", { "a.txt": lines({ 1: "blue" }) });
  await work("folder", { "docs/a.md": "a" });
  await work("mover", { lib: null, "src/one.txt": lines({ 0: "one" }) });
  shop.push({ other: "" }, "release");
  await work("aside", { "a.txt": lines({ 1: "aside" }) }, "--into", "release");
  expect(await overlaps()).toEqual({
    red: ["blue: a.txt"],
    blue: ["red: a.txt"],
    far: ["folder: docs"],
    folder: ["far: docs"],
    same: ["mover: src/new.txt"],
    mover: ["same: src/new.txt"],
  });
  expect((await world.run(shop.path, ["list"])).stderr).toContain('"red" and "blue" would conflict in: a.txt.\n');
  expect((await world.ok(shop.path, "list", "--no-overlaps")).workspaces[0]).not.toHaveProperty("overlaps");
  world.commit(blue.path, { "a.txt": lines({ 10: "blue" }) });
  expect(Object.keys(await overlaps())).toEqual(["far", "same", "folder", "mover"]);
});

test("a stack does not overlap itself, but siblings may, and it is drawn as one", async () => {
  const { world, shop, work, overlaps } = await rig();
  const lower = await work("lower", { "new.txt": lines(), "a.txt": lines({ 5: "lower" }) });
  await work("alone", { "b.txt": "b" });
  await work("left", { "new.txt": lines({ 1: "left" }) }, "--from", "lower");
  const right = await work("right", { "new.txt": lines({ 30: "right" }) }, "--from", "lower");
  await work("top", { "new.txt": lines({ 1: "top" }) }, "--from", "left");
  world.commit(lower.path, { "new.txt": lines({ 1: "lower" }) });
  expect(await overlaps()).toEqual({});
  shop.push({ "a.txt": lines({ 5: "target" }) });
  world.commit(right.path, { "new.txt": lines({ 1: "right" }) });
  expect(await overlaps()).toEqual({
    left: ["right: new.txt"],
    right: ["left: new.txt", "top: new.txt"],
    top: ["right: new.txt"],
  });
  const rows = (await world.run(shop.path, ["list"])).stdout.trimEnd().split("\n");
  const items = rows.map((row) => row.slice(0, rows[0].indexOf("PARENT")).trimEnd());
  expect(items).toEqual(["ITEM", "lower", "├─ left", "│  └─ top", "└─ right", "alone"]);
});

test("landed work and conflicts with the target are no overlaps, and each workspace has its last submission", async () => {
  const { world, shop, work, overlaps } = await rig();
  await work("squashed", { "a.txt": lines({ 1: "squashed" }) });
  await work("late", { "a.txt": lines({ 1: "late" }) });
  await work("stale", { "a.txt": lines({ 30: "stale" }) });
  shop.push({ "a.txt": lines({ 1: "squashed" }) });
  expect(await overlaps()).toEqual({});
  shop.push({ "a.txt": lines({ 1: "again", 30: "target" }) });
  await work("fresh", { "a.txt": lines({ 1: "again", 15: "fresh", 30: "target" }) });
  expect(await overlaps()).toEqual({});

  await world.ok(shop.path, "pause");
  const first = await world.ok(shop.path, "land", "fresh", "--no-wait");
  await world.ok(shop.path, "withdraw", first.id);
  const { id } = await world.ok(shop.path, "land", "fresh", "--no-wait");
  const { workspaces } = await world.ok(shop.path, "list");
  expect(workspaces.map(({ submission }) => submission)).toEqual([null, null, null, { id, state: "queued" }]);
  expect((await world.run(shop.path, ["list"])).stdout).toMatch(new RegExp(`^fresh +clean +${id} queued`, "m"));
});

test("many workspaces in one file take fewer merges than pairs, and none the second time", async () => {
  const { world, shop, work, overlaps } = await rig();
  for (let n = 0; n < 8; n++) await work(`w${n}`, { "a.txt": lines({ [5 * n]: "mine" }) });
  await work("rival", { "a.txt": lines({ 10: "rival" }) });
  async function merges() {
    const trace = join(world.root, "trace");
    rmSync(trace, { force: true });
    await world.run(shop.path, ["list"], { env: { SLIPWAY_TRACE: trace } });
    return readFileSync(trace, "utf8").split(" merge-tree ").length - 1;
  }
  expect([await merges(), await merges()]).toEqual([9 + 8, 0]);
  const expected = { w2: ["rival: a.txt"], rival: ["w2: a.txt"] };
  expect(await overlaps()).toEqual(expected);
  world.write(shop.path, { ".git/slipway-overlaps.json": "{" });
  expect(await overlaps()).toEqual(expected);
});

test("a commit warns of an overlap once, and again for a further path", async () => {
  const { world, shop, work } = await rig();
  await work("theirs", { "a.txt": lines({ 1: "theirs" }), "b.txt": "theirs" });
  const { path } = await world.ok(shop.path, "start", "mine");
  async function committed(files) {
    const warnings = [];
    const context = contextAt({ ...world.host(), warn: (text) => warnings.push(text) }, path);
    world.write(path, files);
    return [(await commit(context, { item: "mine", message: "Work" })).newOverlaps, warnings];
  }
  const warning = (file) => [
    [{ item: "theirs", paths: [file] }],
    [expect.stringContaining(`"mine" now overlaps "theirs" in: ${file}.`)],
  ];
  expect(await committed({ "a.txt": lines({ 30: "mine" }) })).toEqual([[], []]);
  expect(await committed({ "a.txt": lines({ 1: "mine" }) })).toEqual(warning("a.txt"));
  expect(await committed({ "a.txt": lines({ 1: "still mine" }) })).toEqual([[], []]);
  expect(await committed({ "b.txt": "mine" })).toEqual(warning("b.txt"));
});
