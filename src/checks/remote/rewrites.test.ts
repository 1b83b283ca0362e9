import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { startTemporal } from "../../../test/temporal-server.ts";
import { startWorker } from "../../../test/temporal-worker.ts";
import { createWorld, policy } from "../../../test/world.ts";

const server = await startTemporal();
afterAll(server.stop);

test("a worker masks its own secrets, and sends the diff of a rewrite for `check --apply`", async () => {
  const [world, machine, table] = [createWorld(), createWorld(), server.settings()];
  const files = { "slipway.toml": policy('echo "has $TOKEN"; sed -i s/ugly/neat/ a.txt'), "a.txt": "" };
  const shop = await world.rig("shop", files);
  world.settings(`[runs]\nexecutor = "temporal"\n${table}`);
  machine.settings(`[sandbox]\nenv = ["TOKEN"]\n${table}`);
  await startWorker(machine, "one", { env: { TOKEN: "swordfish" } });
  const { path } = await shop.work("item", { "a.txt": "ugly\n" });
  expect(await world.ok(path, "check", "--apply")).toMatchObject({ passed: true, applied: ["a.txt"] });
  expect(readFileSync(join(path, "a.txt"), "utf8")).toBe("neat\n");
  expect((await world.ok(path, "log", 1)).log).toMatch(/has \*\*\*\n.*-ugly\n\+neat/s);
});
