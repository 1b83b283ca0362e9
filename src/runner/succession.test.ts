import { join } from "node:path";
import { expect, test } from "vitest";
import { reaches, signals } from "../../test/gates.ts";
import { install } from "../../test/installations.ts";
import { createWorld, policy } from "../../test/world.ts";
import { database } from "../store/database/database.ts";
import { runnerRecord } from "../store/processes/runner.ts";

test("a stale runner lands the run that it has, starts no other, and makes way", async () => {
  const w = createWorld();
  const signal = signals(w, "[runs]\nmax = 2\n[workspaces]\nspares = 0");
  const check = `if [ -e b ]; then ${signal.waitFor("b")}; else ${signal.waitFor("a")}; fi`;
  const shop = await w.rig("shop", { "slipway.toml": policy(check) });
  await shop.work("a", { a: "" });
  await shop.work("b", { b: "" });
  await w.ok(w.root, "stop");
  const own = install(w, join(w.root, "own"));
  const a = await own.ok(shop.path, "land", "a", "--no-wait");
  await reaches(w, shop, a.id, { state: "testing" });
  const { pid } = runnerRecord(own.host);
  own.rebuild();
  const b = await own.ok(shop.path, "land", "b", "--no-wait");
  const trials = (id) => database(own.host).all("SELECT id FROM trials WHERE submissionId = ?", id);
  expect((await own.ok(shop.path, "status")).runner.pid).toBe(pid);
  expect(trials(b.id)).toEqual([]);
  signal.raise("a");
  await reaches(w, shop, b.id, { state: "testing" });
  expect(runnerRecord(own.host).pid).not.toBe(pid);
  expect(await own.ok(shop.path, "wait", a.id)).toMatchObject({ state: "landed" });
  expect(trials(a.id)).toHaveLength(1);
  signal.raise("b");
  expect(await own.ok(shop.path, "wait", b.id)).toMatchObject({ state: "landed" });
});

test("installations that take turns settle on the higher version", async () => {
  const w = createWorld();
  w.settings("[workspaces]\nspares = 0");
  const shop = await w.rig();
  await shop.work("a", { a: "" });
  await w.ok(w.root, "stop");
  const [low, high, twin] = ["1.9.0", "1.10.0", "1.10.0"].map((version, n) =>
    install(w, join(w.root, `i${n}`), version),
  );
  async function servedBy(installation) {
    expect(await installation.ok(shop.path, "check", "a")).toMatchObject({ passed: true });
    return runnerRecord(installation.host);
  }
  expect((await servedBy(high)).entry).toBe(high.entry);
  expect((await servedBy(twin)).entry).toBe(high.entry);
  await servedBy(low);
  await expect.poll(() => runnerRecord(low.host).entry).toBe(low.entry);
  await servedBy(high);
  await expect.poll(() => runnerRecord(low.host).entry).toBe(high.entry);
  const { pid } = await servedBy(high);
  for (const installation of [low, high, low]) expect((await servedBy(installation)).pid).toBe(pid);
});
