import { lstatSync, mkdirSync, readdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { releasable, routed, worker } from "../../../test/live-apps.ts";
import { createWorld } from "../../../test/world.ts";
import { connect } from "../../store/database/sqlite.ts";
import { copyData } from "./copy-data.ts";

/** Counts in `a`, writes a large entry, then counts in `z`. So `z` is never ahead of `a`, or two behind. */
const COUNTER = worker(`
  const count = (await env.DATA.get("a")) + 1;
  await env.DATA.put("a", count);
  await env.DATA.put("m" + (count % 100), "x".repeat(100_000 + count));
  await env.DATA.put("z", count);
  return Response.json(count);`);

function countsIn(folder) {
  const name = readdirSync(join(folder, "store")).find((one) => /^[0-9a-f]+\.sqlite$/.test(one));
  const copy = connect(join(folder, "store", name), 0);
  expect(copy.prepare("PRAGMA integrity_check").get().integrity_check).toBe("ok");
  const counts = copy.prepare("SELECT value FROM entries WHERE key IN ('a', 'z') ORDER BY key").all();
  copy.close();
  return counts.map(({ value }) => Number(value));
}

test("a copy is whole while the live app writes, fails none of its requests, and leaves resting data untouched", async () => {
  const world = createWorld();
  const { release, folder } = await releasable(world, "shop");
  const { visit, router } = await routed(world);
  const live = join(folder, "data");
  release(COUNTER);
  let [written, isWriting] = [Number((await visit("shop")).text), true];
  const writing = (async () => {
    for (; isWriting; written++) expect((await visit("shop")).text).toBe(`${written + 1}`);
  })();
  for (let round = 0; round < 10 || written < 150; round++) {
    const [before, to] = [written, join(world.root, `copy-${round}`)];
    await Promise.race([copyData(live, to), writing]);
    const [a, z] = countsIn(to);
    expect(z).toBeGreaterThanOrEqual(before);
    expect([z, z + 1]).toContain(a);
  }
  isWriting = false;
  await writing;

  // It is killed, so its last writes are only in its log.
  await router.close();
  vi.setSystemTime(Date.now() + 60_000);
  onTestFinished(() => void vi.useRealTimers());
  const store = join(live, "store");
  symlinkSync(join(world.home, "slipway.db"), join(store, "link.sqlite"));
  const files = () => readdirSync(store).map((name) => [name, lstatSync(join(store, name)).ctimeMs]);
  const [before, to] = [files(), join(world.root, "rest")];
  mkdirSync(`${to}.draft/store/cut-off`, { recursive: true });
  await copyData(live, to);
  expect(files()).toEqual(before);
  expect(readdirSync(join(to, "store")).filter((name) => /link|cut-off/.test(name))).toEqual([]);
  expect(countsIn(to)).toEqual([written, written]);
});
