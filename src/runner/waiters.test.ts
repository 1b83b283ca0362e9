import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { signals } from "../../test/gates.ts";
import { createWorld, ENTRY, policy } from "../../test/world.ts";
import { waitFor } from "../gate/submissions/wait.ts";
import { makeFolder } from "../host/files/files.ts";
import { createHost } from "../host/host.ts";
import { runnerPid } from "../runner-client/summon.ts";
import { LONGEST_SLEEP_MS, socketOf, wakeUpsFor } from "../runner-client/wake-ups.ts";
import { database } from "../store/database/database.ts";
import { moveSubmission } from "../store/queue/submissions.ts";
import { serveWaiters } from "./waiters.ts";

/** Leaves a waiter only its short sleeps, so that nothing but the runner can end a long one. */
function withoutLongSleeps() {
  const real = setTimeout;
  const spy = vi.spyOn(globalThis, "setTimeout");
  spy.mockImplementation((call, ms, ...rest) => real(call, ms === LONGEST_SLEEP_MS ? 2 ** 30 : ms, ...rest));
  onTestFinished(() => spy.mockRestore());
  return () => spy.mock.calls.filter(([, ms]) => ms === LONGEST_SLEEP_MS).length;
}

async function running() {
  const w = createWorld();
  const signal = signals(w, "[workspaces]\nspares = 0");
  const shop = await w.rig("shop", { "slipway.toml": policy(signal.waitFor("go")) });
  const { id } = await w.ok((await shop.work("a", { a: "" })).path, "land", "--no-wait");
  return { w, signal, shop, id, host: createHost({ env: w.env, entry: ENTRY }) };
}

test("hundreds of sleeping waiters hear of a pause, a killed runner and the verdict", async () => {
  const { w, signal, shop, id, host } = await running();
  const longSleeps = withoutLongSleeps();
  const seen = [];
  const waits = Array.from({ length: 300 }, () => waitFor(host, id));
  waits.push(waitFor(host, id, { onProgress: (progress) => seen.push(progress) }));
  await expect.poll(() => seen.at(-1)?.trial?.step).toBeTruthy();
  await expect.poll(longSleeps).toBeGreaterThan(300);
  await w.ok(shop.path, "pause");
  await expect.poll(() => seen.at(-1).paused).toBe(true);
  const killed = runnerPid(host);
  process.kill(killed, "SIGKILL");
  await expect.poll(() => runnerPid(host) ?? killed).not.toBe(killed);
  await w.ok(shop.path, "resume");
  signal.raise("go");
  expect(new Set((await Promise.all(waits)).map(({ state }) => state))).toEqual(new Set(["landed"]));
});

test("a sleeping waiter hears of a stop, and of a write for which nobody woke the runner", async () => {
  const { w, shop, id, host } = await running();
  const longSleeps = withoutLongSleeps();
  const stopped = waitFor(host, id).catch((error) => error.code);
  await expect.poll(longSleeps).toBeGreaterThan(0);
  await w.ok(shop.path, "stop");
  expect(await stopped).toBe("runner_stopped");
  expect(existsSync(socketOf(host))).toBe(false);

  await w.ok(shop.path, "resume");
  const before = longSleeps();
  const withdrawn = waitFor(host, id);
  await expect.poll(longSleeps).toBeGreaterThan(before);
  moveSubmission(host, id, { state: "withdrawn" });
  expect((await withdrawn).state).toBe("withdrawn");
});

test("the runner's own write wakes a waiter, in a home whose path is too long for a socket", async () => {
  const w = createWorld();
  const host = createHost({ env: { ...w.env, SLIPWAY_HOME: join(w.root, "long".repeat(40)) }, entry: ENTRY });
  makeFolder(host.paths.runner);
  const store = database(host);
  const longSleeps = withoutLongSleeps();
  const [waiters, wakeUps] = [serveWaiters(host), wakeUpsFor(host, "all")];
  onTestFinished(() => {
    wakeUps.close();
    waiters.close();
  });
  let sleep = wakeUps.next();
  while (longSleeps() === 0) {
    await sleep;
    sleep = wakeUps.next();
  }
  store.run("UPDATE runner SET summonedAt = 1");
  await sleep;
  expect(waiters.isAnyone()).toBe(true);
});
