import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";

const read = (...path) => readFileSync(join(...path), "utf8");

test("40 starts at once all succeed, and write no shared config", async () => {
  const world = createWorld();
  const shop = await world.rig();
  shop.push({ "new.txt": "new\n" });
  const config = read(shop.path, ".git/config");
  const items = [...Array.from({ length: 40 }, (_, index) => `item-${index}`), "item-0", "item-0"];
  const started = await Promise.all(items.map((item) => world.ok(shop.path, "start", item)));
  for (const field of ["path", "branch", "port"]) expect(new Set(started.map((one) => one[field])).size).toBe(40);
  expect(started.every(({ path }) => existsSync(join(path, "new.txt")))).toBe(true);
  expect(read(shop.path, ".git/config")).toBe(config);
});

test("start ignores an inherited git dir, and warns of husky until --setup mends it", async () => {
  const world = createWorld();
  const toolchain = '[toolchain]\nrun = "mkdir .husky/_ && echo installed"\n';
  const shop = await world.rig("shop", { ".husky/pre-commit": "true\n", "slipway.toml": toolchain + policy() });
  const other = world.repository("other");
  world.git(shop.path, "config", "core.hooksPath", ".husky/_");
  const env = { GIT_DIR: join(other.path, ".git"), GIT_INDEX_FILE: join(other.path, ".git/index") };
  expect((await world.run(shop.path, ["start", "a"], { env })).stderr).toMatch(/skip the repository's hooks.*--setup/);
  expect(world.git(other.path, "status", "--porcelain") + world.git(other.path, "branch")).toBe("* main");
  const { stdout, stderr } = await world.run(shop.path, ["start", "a", "--setup"]);
  expect(stderr).toContain("installed");
  expect(existsSync(join(stdout.trim(), ".husky/_"))).toBe(true);
  expect((await world.run(shop.path, ["start", "a"])).stderr).not.toContain("hooks");
});
