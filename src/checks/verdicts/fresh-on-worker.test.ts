import { afterAll, expect, test } from "vitest";
import { cached } from "../../../test/caches.ts";
import { startTemporal } from "../../../test/temporal-server.ts";
import { startWorker } from "../../../test/temporal-worker.ts";
import { createWorld } from "../../../test/world.ts";

const server = await startTemporal();
afterAll(server.stop);

test("a worker takes no cache and no earlier pass for `check --fresh`", async () => {
  const [world, machine, table] = [createWorld(), createWorld(), server.settings()];
  machine.settings(table);
  await startWorker(machine, "one");
  const source = cached("cp -r src/. deps; test -e deps/needed");
  const shop = await world.rig("shop", { "slipway.toml": source, lock: "", "src/needed": "", "src/more": "" });
  world.settings(`[runs]\nexecutor = "temporal"\n${table}`);
  await world.ok((await shop.work("fill", { a: "" })).path, "land");
  const { path } = await shop.work("drop", { "src/needed": null });
  const exits = [];
  for (const flags of [[], ["--fresh"], []]) exits.push((await world.json(path, "check", ...flags)).exit);
  expect(exits).toEqual([0, 1, 1]);
});
