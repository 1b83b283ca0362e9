import { lstatSync, readdirSync, readFileSync, readlinkSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { cached, createCaches } from "../../../test/caches.ts";
import { requestChores } from "../../runner-client/summon.ts";
import { parseSettings } from "../../settings/schema.ts";
import { deleteRig } from "../../store/repositories/rigs.ts";
import { parsePolicy } from "../policy/policy.ts";
import { cacheChores } from "./evict.ts";
import { copyCache, workspaceCaches } from "./for-workspaces.ts";

const FILL = "mkdir -p deps/bin; head -c 1000000 /dev/urandom > deps/big; ln -sf ../big deps/bin/link";
const SOURCE = cached(FILL, { workspaces: true });
const { signal } = new AbortController();

test("the least recently used cache goes first, and never one that is held", async () => {
  const { world, host, base, binding, candidate, land, trial, missing, treeOf } = await createCaches({ lock: "1" });
  const commits = [base, candidate({ lock: "2" }), candidate({ lock: "3" })];
  for (const commit of commits) await land(SOURCE, commit);
  const left = () => Promise.all(commits.map(async (commit) => !(await missing(SOURCE, commit))));
  await world.run(world.root, ["stop"]);
  await trial(SOURCE, base);
  world.settings('[caches]\nmax_size = "2.5 MB"');
  await cacheChores(host, signal);
  expect(await left()).toEqual([true, false, true]);

  const [held] = await workspaceCaches(await binding(), await parsePolicy(SOURCE), "main", treeOf(base));
  world.settings('[caches]\nmax_size = "0 B"');
  let during = Promise.resolve();
  await trial(SOURCE, commits[2], { onStep: () => (during = cacheChores(host, signal)) });
  await during;
  expect(await left()).toEqual([true, false, true]);
  // The runner is another process.
  requestChores(host);
  await expect.poll(left, { timeout: 30_000 }).toEqual([true, false, false]);
  await world.run(world.root, ["stop"]);
  expect(await left()).toEqual([true, false, false]);
  held.release();
  await cacheChores(host, signal);
  expect(readdirSync(host.paths.caches)).toEqual([]);
});

test("old pending caches and those of a removed rig are dropped", async () => {
  const { host, record, candidate, land, trial, treeOf } = await createCaches({ lock: "1" });
  const records = () =>
    readdirSync(host.paths.caches, { recursive: true }).filter((path) => path.endsWith("record.json"));
  const [old, recent] = [candidate({ lock: "2" }), candidate({ lock: "3" })];
  await land(SOURCE);
  for (const commit of [old, old, recent]) await trial(SOURCE, commit);
  expect(records()).toHaveLength(3);
  for (const path of records()) if (!path.includes(treeOf(recent))) utimesSync(join(host.paths.caches, path), 1, 1);
  await cacheChores(host, signal);
  expect(
    records()
      .map((path) => path.split("/")[2])
      .sort(),
  ).toEqual(["pending", "saved"]);
  deleteRig(host, record.id, () => {});
  await cacheChores(host, signal);
  expect(readdirSync(host.paths.caches)).toEqual([]);
});

test("a workspace gets its own copy of the caches that opt in", async () => {
  const { world, host, base, binding, candidate, land, treeOf } = await createCaches({ lock: "1" });
  await land(SOURCE);
  const find = async (source, commit) =>
    workspaceCaches(await binding(), await parsePolicy(source), "main", treeOf(commit));
  expect(await find(cached(FILL), base)).toEqual([]);
  expect(await find(SOURCE, candidate({ lock: "2" }))).toMatchObject([{ exact: false, paths: ["deps"] }]);
  expect(await find(SOURCE, candidate({ "deps/tracked": "" }))).toMatchObject([{ exact: false, paths: [] }]);
  const [cache] = await find(SOURCE, base);
  expect(cache).toMatchObject({ exact: true, paths: ["deps"] });
  const copy = join(world.root, "copy");
  await copyCache(host, cache, copy);
  expect(readlinkSync(join(copy, "deps/bin/link"))).toBe("../big");
  writeFileSync(join(copy, "deps/big"), "mine");
  await copyCache(host, cache, copy);
  expect(readFileSync(join(copy, "deps/big"), "utf8")).toBe("mine");
  expect(lstatSync(join(cache.folder, "deps/big")).size).toBe(1_000_000);
});

test("a size needs a unit", () => {
  const size = (source) => parseSettings("config.toml", source).caches.max_size;
  expect([size(""), size('caches.max_size = "1.5mb"')]).toEqual([10e9, 1.5e6]);
  for (const value of ["10", '"10"', '"-1 GB"']) expect(() => size(`caches.max_size = ${value}`)).toThrow(/"10 GB"/);
});
