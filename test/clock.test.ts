import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { HOUR, MINUTE } from "../src/host/values/duration.ts";
import { acquireLock } from "../src/store/processes/locks.ts";
import { updateRunner } from "../src/store/processes/runner.ts";
import { shiftableClock } from "./clock.ts";
import { createWorld } from "./world.ts";

test("the shifted clock reaches a runner that is already at work", async () => {
  const world = createWorld();
  const clock = shiftableClock(world);
  const shop = await world.rig();
  await world.ok((await shop.work("a", { "a.txt": "a" })).path, "land");
  clock.shift(-HOUR);
  const { state, endedAt } = await world.ok((await shop.work("b", { "b.txt": "b" })).path, "land");
  expect(state).toBe("landed");
  expect(Date.now() - Date.parse(endedAt)).toBeGreaterThan(59 * MINUTE);
});

test.each([-HOUR, HOUR])("a wait keeps to its own time when the clock moves by %i ms", async (shift) => {
  const world = createWorld();
  const clock = shiftableClock(world);
  const shop = await world.rig();
  const { path } = await shop.work("a", { "a.txt": "a" });
  const runner = async (): Promise<number | undefined> => (await world.ok(path, "status")).runner?.pid;
  await world.ok(path, "pause");
  await world.ok(path, "land", "--no-wait");
  const landing = world.run(path, ["land"]);
  await once(landing.child.stderr, "data");
  clock.shift(shift);
  // The waiter must still notice that the runner is gone.
  const first = await runner();
  process.kill(Number(first), "SIGKILL");
  await expect.poll(async () => ((await runner()) ?? first) !== first).toBe(true);
  await world.ok(path, "resume");
  expect((await landing).exit).toBe(0);
});

test("a lock is waited for though the clock jumps ahead", async () => {
  const host = createWorld().host();
  const held = await acquireLock(host, "one", 0);
  const waiting = acquireLock(host, "one", MINUTE);
  const clock = vi.spyOn(Date, "now").mockReturnValue(Date.now() + HOUR);
  await sleep(200);
  clock.mockRestore();
  held?.release();
  const lock = await waiting;
  lock?.release();
  expect(lock).toBeDefined();
});

test("a runner that was summoned before the clock was set back is not taken to be starting", async () => {
  const world = createWorld();
  const { path } = await (await world.rig()).work("a", { "a.txt": "a" });
  await world.ok(path, "stop");
  // Its process id has gone to another program since.
  updateRunner(world.host(), { pid: process.pid, summonedAt: Date.now() + HOUR });
  expect((await world.ok(path, "land")).state).toBe("landed");
});
