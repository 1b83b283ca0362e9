import { expect, test } from "vitest";
import { createWorld, policy } from "../../test/world.ts";

test("warm builds a missing cache from the tip, once, and says when the tip is red", async () => {
  const world = createWorld();
  const toolchain = '[toolchain]\nrun = "mkdir -p deps && touch deps/lib"\nskip_on_cache_hit = true\n';
  const cache = '[[checkout.cache]]\nkey = "lock"\npaths = "deps"\nworkspaces = true\n';
  const files = {
    "slipway.toml": toolchain + policy("[ -e deps/lib ] && [ ! -e red ]", cache),
    ".gitignore": "deps\n",
  };
  const shop = await world.rig("shop", { ...files, lock: "1" });
  expect(await world.ok(shop.path, "warm")).toMatchObject({ ready: true, built: true, spares: 2 });
  expect(await world.ok(shop.path, "warm")).toMatchObject({ ready: true, built: false });
  const work = await shop.work("next", { a: "" });
  expect(world.git(work.path, "ls-files", "--others")).toBe("deps/lib");
  const { id } = await world.ok(work.path, "land");
  expect((await world.ok(work.path, "log", id)).trials[0].runs[0]).toMatchObject({
    step: "toolchain",
    verdict: "skipped",
  });
  shop.push({ lock: "2", red: "" });
  expect(await world.json(shop.path, "warm")).toMatchObject({
    exit: 4,
    data: { ready: false, failure: { check: "test" } },
  });
});

test("a pass that is reused still saves its caches when it lands", async () => {
  const world = createWorld();
  const toolchain = '[toolchain]\nrun = "mkdir -p deps && touch deps/lib"\nskip_on_cache_hit = true\n';
  const cache = '[[checkout.cache]]\nkey = "README.md"\npaths = "deps"\n';
  const shop = await world.rig("shop", { "slipway.toml": toolchain + policy("[ -e deps/lib ]", cache) });
  const { path } = await shop.work("first", { a: "" });
  await world.ok(path, "check");
  await world.ok(path, "land");
  const { id } = await world.ok((await shop.work("second", { b: "" })).path, "land");
  expect((await world.ok(path, "log", id)).trials[0].runs[0].verdict).toBe("skipped");
});
