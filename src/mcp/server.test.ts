import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { expect, test } from "vitest";
import { connect } from "../../test/mcp.ts";
import { createWorld, ENTRY, policy } from "../../test/world.ts";
import { bind } from "../rigs/binding.ts";
import { readAuditLog } from "../rigs/guard/audit-log.ts";
import { rigNamed } from "../rigs/locate.ts";
import { withItemLock } from "../workspaces/locks.ts";
import { openSession } from "./session.ts";

test("two servers on two rigs each take a change from start to landed", async () => {
  const world = createWorld();
  const [shop, blog] = [await world.rig("shop"), await world.rig("blog")];
  const newest = { versionNegotiation: { mode: { pin: "2026-07-28" } } };
  async function journey(rig, settings) {
    const server = await connect(world, rig, settings);
    expect(server.client.getInstructions()).toContain(`acme/${rig.name}`);
    expect(await server.ok("repository_info", { org: "ACME", repo: rig.name })).toMatchObject({
      name: rig.name,
      role: "author",
      agent: settings.name,
    });
    const { path } = await server.work("fix", { [`${rig.name}.txt`]: "new" });
    expect(await server.ok("workspace_list")).toEqual(await world.ok(rig.path, "list"));
    expect(await server.ok("workspace_start", { item: "fix" })).toEqual(await world.ok(rig.path, "start", "fix"));
    const { id } = await server.ok("land_submit", { item: "fix" });
    const landed = await server.ok("land_status", { id, wait_seconds: 600 });
    expect(landed).toMatchObject({ state: "landed", commit: rig.tip(), agent: settings.name });
    expect(landed).toEqual(await world.ok(rig.path, "wait", id));
    expect(world.git(rig.canonical, "ls-tree", "--name-only", "main")).toBe(`README.md\n${rig.name}.txt\nslipway.toml`);
    expect(await server.ok("assess_parity")).toMatchObject({ server_implementation: { stale: false } });
    await server.ok("workspace_finish", { item: "fix" });
    expect(existsSync(path)).toBe(false);
  }
  await Promise.all([journey(shop, { role: "author", name: "one" }), journey(blog, { name: "two", options: newest })]);
});

test("no mutating tool can be turned on another repository", async () => {
  const world = createWorld();
  const rigs = [await world.rig("shop"), await world.rig("blog")];
  const sides = [];
  for (const rig of rigs) {
    await world.ok(rig.path, "pause");
    const server = await connect(world, rig, { role: "maintainer" });
    const { path } = await server.work("fix", { "a.txt": "a" });
    const { id } = await server.ok("land_submit", { item: "fix" });
    world.write(path, { "b.txt": "b" });
    world.git(rig.canonical, "branch", "old", "main");
    sides.push({ rig, server, path, id });
  }
  const state = () =>
    Promise.all(
      sides.map(async ({ rig, path }) => [
        [rig.canonical, rig.path].map((folder) => world.git(folder, "for-each-ref")),
        world.git(path, "status", "--porcelain"),
        await world.ok(rig.path, "list"),
        (await world.ok(rig.path, "status")).submissions,
      ]),
    );
  const before = await state();
  let count = 0;
  for (const [own, other] of [sides, [...sides].reverse()]) {
    const calls = {
      workspace_start: { item: "new" },
      workspace_check: { item: "fix" },
      workspace_commit: { item: "fix", message: "More" },
      workspace_update: { item: "fix" },
      workspace_finish: { item: "fix" },
      workspace_abandon: { item: "fix" },
      land_submit: { item: "fix" },
      land_withdraw: { id: own.id },
      branch_delete: { branch: "old" },
      issue_comment: { number: 1, body: "Hello" },
      request_open: { item: "fix" },
    };
    const mutating = own.server.tools.filter(({ annotations }) => !annotations.readOnlyHint);
    expect(mutating.map(({ name }) => name)).toEqual(Object.keys(calls));
    const { name, path, canonical } = other.rig;
    const claims = [
      { repo: name },
      { org: "acme", repo: name },
      { org: "other" },
      { org: "other", repo: own.rig.name },
      { repo: `acme/${name}` },
      { repo: path },
      { repo: canonical },
    ];
    const strays = [
      { path },
      { remote: canonical },
      { rig: name },
      { worktree: other.path },
      { root: path },
      { canonical_repository_root: path },
      { cwd: path },
      { adopt_policy: true },
      { force: true },
    ];
    for (const [tool, args] of Object.entries(calls)) {
      const codes = new Set();
      for (const claim of claims) codes.add(await own.server.refused(tool, { ...args, ...claim }));
      expect([...codes]).toEqual([await own.server.refused("repository_info", { repo: name })]);
      for (const stray of strays)
        expect(await own.server.refused(tool, { ...args, ...stray })).toBe("unknown_argument");
      if (args.item && tool !== "workspace_start")
        expect(await own.server.refused(tool, { ...args, item: other.path })).toBe("unknown_item");
      count += claims.length + strays.length;
    }
    const forgeReads = { issue_list: {}, issue_read: { number: 1 }, request_read: { number: 1 } };
    for (const [tool, args] of Object.entries(forgeReads)) {
      const mismatch = await own.server.refused("repository_info", { repo: name });
      for (const claim of claims) expect(await own.server.refused(tool, { ...args, ...claim })).toBe(mismatch);
      for (const stray of strays)
        expect(await own.server.refused(tool, { ...args, ...stray })).toBe("unknown_argument");
    }
    for (const tool of ["land_status", "land_withdraw", "run_log"])
      expect(await own.server.refused(tool, { id: other.id })).toBe("unknown_submission");
  }
  expect(await state()).toEqual(before);
  const refusals = readAuditLog(world.host(), { limit: 1000 }).filter(({ outcome }) => outcome === "refused");
  expect(refusals.length).toBeGreaterThan(count);
  for (const entry of refusals) expect(entry).toMatchObject({ profile: "maintainer", agent: "test-client" });

  const named = await sides[0].server.ok("workspace_start", { item: rigs[1].path });
  expect(world.git(named.path, "rev-parse", "--git-common-dir")).toBe(join(rigs[0].path, ".git"));
  expect((await state())[1]).toEqual(before[1]);
});

test("a failure is an answer, its log comes in pages, and warnings reach the agent", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("test ! -e bad || { seq 9000; exit 1; }") });
  const server = await connect(world, shop);
  await server.work("fix", { bad: "" });
  const { id, ...failed } = await server.land("fix");
  expect(failed).toMatchObject({ state: "failed", failure: { check: "test" } });
  const pages = [];
  for (let offset = 0; offset !== null; offset = pages.at(-1).nextOffset)
    pages.push(await server.ok("run_log", { id, offset }));
  expect(pages.length).toBeGreaterThan(1);
  expect(pages.map(({ log }) => log).join("")).toBe((await world.ok(shop.path, "log", id)).log);
  expect((await server.ok("run_log", { id, offset: -5 })).log).toBe("9000\n");
  expect(await server.refused("land_status", { id, wait_seconds: "long" })).toBe("bad_argument");

  await world.ok(shop.path, "pause");
  await server.work("fix", { bad: null, good: "" });
  const queued = await server.ok("land_submit", { item: "fix" });
  expect((await server.call("land_status", { id: queued.id })).content[1].text).toMatch(/^warning: .*paused/);
  const wait = { name: "land_status", arguments: { id: queued.id, wait_seconds: 40 } };
  await expect(server.client.callTool(wait, { signal: AbortSignal.timeout(200) })).rejects.toThrow();
  await world.ok(shop.path, "resume");
  expect(await server.ok(wait.name, wait.arguments)).toMatchObject({ state: "landed" });
});

test("a slow call goes on, the same call picks it up, and a wait ends in time", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const host = world.host();
  const session = await openSession(host, { cwd: shop.path }, 1500);
  const caller = { agent: "a", signal: new AbortController().signal };
  const call = async (tool, args) => (await session.call(tool, args, caller)).structuredContent;
  const start = () => call("workspace_start", { item: "big" });
  const slow = await withItemLock(await bind(host, rigNamed(host, "shop")), "big", start);
  expect(slow.error.code).toBe("under_way");
  await expect.poll(start).toMatchObject({ item: "big", created: true });

  await world.ok(shop.path, "pause");
  await shop.work("big", { "a.txt": "a" });
  const { id } = await world.ok(shop.path, "land", "big", "--no-wait");
  await expect.poll(() => call("land_status", { id, wait_seconds: 9999 })).toMatchObject({ state: "queued" });
});

test("the server exits when stdin closes, and exits 2 when it cannot bind, with nothing on stdout", async () => {
  const world = createWorld();
  const shop = await world.rig();
  expect(await world.run(shop.path, ["mcp"])).toEqual({ exit: 0, stdout: "", stderr: "" });
  expect(await world.run(world.root, ["mcp"])).toMatchObject({
    exit: 2,
    stdout: "",
    stderr: expect.stringContaining("error:"),
  });
});

test("a message past the limit stops the server with a way out", async () => {
  const world = createWorld();
  const child = spawn(process.execPath, [ENTRY, "mcp"], { cwd: (await world.rig()).path, env: world.env });
  child.stdin.write(" ".repeat(10 * 1024 * 1024 + 1));
  const [said, [exit]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  expect([exit, said]).toEqual([2, expect.stringMatching(/^error: .*over 10 MiB.*\nhint: Start the server again/)]);
});

test("closing stdin ends a wait, and leaves the submission queued", async () => {
  const world = createWorld();
  const shop = await world.rig();
  await world.ok(shop.path, "pause");
  await shop.work("fix", { "a.txt": "a" });
  const child = spawn(process.execPath, [ENTRY, "mcp"], { cwd: shop.path, env: world.env });
  const send = (id, method, params) => child.stdin.write(`${JSON.stringify({ jsonrpc: "2.0", id, method, params })}\n`);
  send(1, "initialize", { protocolVersion: "2025-06-18", capabilities: {}, clientInfo: { name: "raw", version: "1" } });
  await once(child.stdout, "data");
  send(2, "tools/call", { name: "land_submit", arguments: { item: "fix", wait_seconds: 40 } });
  const states = async () => (await world.ok(shop.path, "status")).submissions.map(({ state }) => state);
  await expect.poll(states).toEqual(["queued"]);
  child.stdin.end();
  expect(await once(child, "exit")).toEqual([0, null]);
  expect(await states()).toEqual(["queued"]);
});
