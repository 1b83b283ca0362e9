import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";

test("a granted secret is in no card, log, diff or set-up output", async () => {
  const world = createWorld();
  world.settings('[sandbox]\nenv = ["TOKEN"]\n');
  Object.assign(world.env, { TOKEN: "hunter2-swordfish" });
  const inParts = 'printf "part %.7s" $TOKEN; sleep 0.1; echo $TOKEN | cut -c8-';
  const run = `${inParts}; test ! -e leak || echo $TOKEN >> README.md; test ! -e bad`;
  const shop = await world.rig("shop", { "slipway.toml": `[toolchain]\nrun = 'echo "set $TOKEN"'\n${policy(run)}` });
  const setUp = await world.run(shop.path, ["start", "ready", "--setup"]);
  expect(setUp.stdout + setUp.stderr).toContain("set ***");

  const bad = await world.json((await shop.work("bad", { bad: "" })).path, "land");
  expect(bad.data.failure.summary).toContain("part ***");
  expect((await world.ok(shop.path, "log", bad.data.id)).log).toMatch(/set \*\*\*.*part \*\*\*/s);
  const { path } = await shop.work("leak", { leak: "" });
  const leak = await world.json(path, "check", "--apply");
  expect(leak.data.failure.summary).toMatch(/cannot be applied.*\n\+\*\*\*/s);
  expect(world.git(path, "status", "--short")).toBe("");

  const logs = join(world.host().paths.logs, "trials");
  const files = readdirSync(logs, { recursive: true, encoding: "utf8" }).filter((name) => name.includes("."));
  const kept = files.map((name) => readFileSync(join(logs, name), "utf8")).join("");
  expect(kept).toContain("+***");
  expect(kept).not.toContain("swordfish");
});
