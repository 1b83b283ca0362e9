import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, test } from "vitest";
import { releasable, routed, visitor, worker } from "../../../test/live-apps.ts";
import { createWorld } from "../../../test/world.ts";

const app = (name) =>
  worker(`
  if (url.pathname === "/loop") for (;;);
  if (url.pathname === "/heap") for (const kept = []; ; ) kept.push(new Array(1e6).fill(1.5));
  if (url.pathname === "/buffers") for (const kept = []; kept.length < 20; ) kept.push(new Uint8Array(1e8));
  if (url.pathname === "/put") await env.DATA.put(url.search, true);
  if (url.pathname === "/count") return Response.json((await env.DATA.list()).length);
  if (url.pathname === "/slow") await env.DATA.put("slow", true).then(() => sleep(+url.search.slice(1)));
  return new Response("${name}");`);

async function shop(settings = "") {
  const world = createWorld();
  world.settings(settings);
  const made = await releasable(world, "shop");
  made.release(app("one"));
  return { world, ...made, ...(await routed(world)), log: () => readFileSync(join(made.folder, "app.log"), "utf8") };
}

test("a moved pointer drains the old release and drops no request and no write", async () => {
  const { visit, release, processes } = await shop();
  const slow = visit("shop", "/slow?800");
  await expect.poll(async () => (await visit("shop", "/count")).text, { timeout: 10_000 }).toBe("1");
  let sent = 0;
  async function write() {
    for (let text = ""; text !== "three"; ) {
      const answer = await visit("shop", `/put?${sent++}`, { method: "POST", body: "x" });
      expect(answer.status).toBe(200);
      text = answer.text;
    }
  }
  const writers = Promise.all([write(), write(), write(), write()]);
  for (const name of ["two", "three"]) {
    release(app(name));
    expect((await visit("shop")).text).toBe(name);
  }
  await writers;
  expect((await slow).text).toBe("one");
  expect((await visit("shop", "/count")).text).toBe(`${sent + 1}`);
  expect(await processes()).toHaveLength(1);
});

test("a loop is ended and disturbs no other app, and neither a slow request nor a starved app is one", async () => {
  const { world, visit, log, processes } = await shop('[apps]\nstall = "1500ms"');
  await visit("shop");
  const [{ pid }] = await processes();
  process.kill(pid, "SIGSTOP");
  const starved = visit("shop");
  await sleep(2500);
  process.kill(pid, "SIGCONT");
  expect((await starved).text).toBe("one");

  (await releasable(world, "other")).release(app("other"));
  const [looping, slow] = [visit("shop", "/loop"), visit("other", "/slow?2500")];
  expect((await visit("other")).text).toBe("other");
  expect((await looping).status).toBe(502);
  expect((await slow).text).toBe("other");
  expect((await visit("shop")).text).toBe("one");
  expect(log()).toContain("without a pause");
});

test("data outlives kill -9 and the exhaustion of memory", async () => {
  const { visit, processes, log } = await shop('[apps]\nstall = "1m"');
  await visit("shop", "/put?a");
  process.kill((await processes())[0].pid, "SIGKILL");
  await expect.poll(log, { timeout: 10_000 }).toContain("it crashed");
  for (const path of ["/heap", "/buffers"]) {
    expect((await visit("shop", path)).status, path).toBeGreaterThanOrEqual(500);
    await expect.poll(async () => (await visit("shop", "/count")).text, { timeout: 10_000 }).toBe("1");
  }
});

test("an app that cannot start gets 503 with its reason logged, until the next release", async () => {
  const { visit, release, log } = await shop();
  release('throw new Error("no kettle")');
  for (const _ of [1, 2, 3]) expect((await visit("shop")).status).toBe(503);
  expect(log()).toContain("no kettle");
  release(app("mended"));
  expect((await visit("shop")).text).toBe("mended");
});

test("an idle app stops, and starts again with its data", async () => {
  const { visit, processes } = await shop('[apps]\nidle = "100ms"');
  expect((await visit("shop", "/slow?600")).text).toBe("one");
  await expect.poll(processes, { timeout: 10_000 }).toEqual([]);
  expect((await visit("shop", "/count")).text).toBe("1");
});

test("two servers never run one app at once", async () => {
  const { world, visit, router, processes } = await shop();
  const second = await routed(world);
  await visit("shop", "/put?a");
  expect(await second.visit("shop")).toMatchObject({ status: 503, text: expect.stringContaining("Another Slipway") });
  expect(await processes()).toHaveLength(1);
  await router.close();
  expect(await processes()).toEqual([]);
  expect((await second.visit("shop", "/count")).text).toBe("1");
});

test.each(["sandbox", "open"])(
  "under the %s executor an app dies with its server, and its data stays",
  async (executor) => {
    const { world, visit, processes } = await shop(`[runs]\nexecutor = "${executor}"`);
    const { child } = world.run(world.root, ["--json", "serve", "--port", "0"]);
    try {
      const [line] = await once(child.stdout, "data");
      await visitor(new URL(JSON.parse(line).data.url).port).visit("shop", "/put?a");
      expect(await processes()).toHaveLength(1);
    } finally {
      child.kill("SIGKILL");
    }
    await expect.poll(processes, { timeout: 10_000 }).toEqual([]);
    expect((await visit("shop", "/count")).text).toBe("1");
  },
);
