import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";

const INSTALL =
  "mkdir -p node_modules; cp yarn.lock node_modules/made; echo $HOME/ >node_modules/.modules.yaml; echo installed";
const source = (install: string) => `[toolchain]\nrun = '${install}'\n${policy()}
[[checkout.cache]]\nkey = ["package.json", "yarn.lock"]\npaths = "node_modules"\nworkspaces = true`;

test("`start` and `update` say when dependencies are missing or stale, and `--setup` mends that", async () => {
  const world = createWorld();
  const files = { ".gitignore": "node_modules\n", "package.json": "{}", "yarn.lock": "1" };
  const shop = await world.rig("shop", { ...files, "slipway.toml": source(INSTALL) });
  const said = async (...args: string[]) => (await world.json(shop.path, ...args)).stderr;
  expect(await said("start", "a")).toContain("are not installed here. `slipway start a --setup`");
  const { path } = await shop.work("a", { a: "" });
  await world.ok(path, "land");
  const copied = await world.json(shop.path, "start", "b");
  expect([copied.stderr, readdirSync(join(copied.data.path, "node_modules"))]).toEqual(["", ["made"]]);

  shop.push({ "package.json": "{ }" });
  expect(await world.json(path, "update")).toMatchObject({ data: { outcome: "merged", stale: [] }, stderr: "" });
  shop.push({ "yarn.lock": "2" });
  expect(await said("start", "c")).toContain("installed for another commit");
  expect(await said("update", "a")).toContain(
    "yarn.lock changed, so the dependencies here are stale. Run `slipway update a --setup`",
  );
  expect(await said("update", "a", "--setup")).toContain("installed");
  expect(readFileSync(join(path, "node_modules/made"), "utf8")).toBe("2");

  world.commit(path, { "yarn.lock": "mine" });
  shop.push({ "yarn.lock": "3" });
  expect(await said("update", "a", "--setup")).toMatch(/^[^\n]*stale[^\n]*once the merge is committed\.\n$/);
});

test("a set-up leaves no record of its home, and removes nothing through a link", async () => {
  const world = createWorld();
  const outside = join(world.root, "outside");
  world.write(outside, { ".modules.yaml": "storeDir: /slipway/home/store" });
  const install = `mkdir .venv web/node_modules; echo $HOME/a | tee .venv/pyvenv.cfg web/node_modules/.modules.yaml; ln -s ${outside} node_modules`;
  const shop = await world.rig("shop", { "web/package.json": "{}", "slipway.toml": source(install) });
  const { data, stderr } = await world.json(shop.path, "start", "a", "--setup");
  expect(stderr).toContain("Run `uv sync`");
  const left = [".venv", "web/node_modules/.modules.yaml", "node_modules/.modules.yaml"];
  expect(left.map((path) => existsSync(join(data.path, path)))).toEqual([false, false, true]);
});
