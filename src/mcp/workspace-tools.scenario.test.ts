import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { signals } from "../../test/gates.ts";
import { connect } from "../../test/mcp.ts";
import { createWorld, policy } from "../../test/world.ts";

test("an agent checks its uncommitted files, collects a late verdict, and takes a step's changes", async () => {
  const world = createWorld();
  const outside = signals(world);
  const run = `${outside.waitFor("go")}; sed -i s/ugly/neat/ *.txt; test ! -e bad || { echo 'Run \`slipway stop\`'; exit 1; }`;
  const shop = await world.rig("shop", { "slipway.toml": policy(run), "a.txt": "" });
  const [server, item, tip] = [await connect(world, shop), "fix", shop.tip()];
  const { path } = await server.ok("workspace_start", { item });
  world.write(path, { bad: "" });
  await world.ok(shop.path, "pause");
  const { id, ...early } = await server.ok("workspace_check", { item, wait_seconds: 0 });
  expect(early).toMatchObject({
    passed: null,
    failure: null,
    hint: expect.stringContaining(`land_status {id: ${id},`),
  });
  expect((await server.call("land_status", { id })).content).toHaveLength(1);
  outside.raise("go");
  const { state, failure } = await server.ok("land_status", { id, wait_seconds: 43 });
  expect([state, failure.summary.split("\n").at(-1)]).toEqual(["failed", "Run `slipway stop`"]);
  expect(failure.hint).toBe(
    `Fix it and call \`workspace_check {item: "fix"}\` again. \`run_log {id: ${id}}\` has the whole output.`,
  );
  const { trials, log } = await server.ok("run_log", { id });
  expect(trials).toEqual([{ id: 1, purpose: "candidate", outcome: "failed", durationMs: expect.any(Number) }]);
  expect(log).toContain("Run `slipway stop`");

  world.write(path, { bad: null, "a.txt": "ugly\n" });
  const rewritten = await server.ok("workspace_check", { item });
  expect(rewritten).toMatchObject({ passed: false, failure: { hint: expect.stringContaining("apply: true") } });
  const applied = await server.ok("workspace_check", { item, apply: true });
  expect(applied).toMatchObject({ passed: true, failure: null, applied: ["a.txt"] });
  expect([readFileSync(join(path, "a.txt"), "utf8"), shop.tip()]).toEqual(["neat\n", tip]);

  world.write(path, { "slipway.toml": policy("true", "network = true\n") });
  expect(await server.refused("workspace_check", { item })).toBe("role_forbids");
});

test("an agent stacks and sets up a workspace, and reads its work in bounded pages", async () => {
  const world = createWorld();
  const toolchain = `[toolchain]\nrun = "test ! -e bad || { echo no such package; exit 1; }; touch installed"\n`;
  const shop = await world.rig("shop", { "slipway.toml": policy("true", toolchain), ".gitignore": "installed\n" });
  const server = await connect(world, shop);
  const parent = await server.work("api", { "api.txt": "api\n" });
  const item = "ui";
  const { path, base } = await server.ok("workspace_start", { item, from: "api", setup: true });
  expect([base, existsSync(join(path, "installed"))]).toEqual([parent.head, true]);
  const { error } = (await server.call("workspace_start", { item: "lost", from: "--all" })).structuredContent;
  expect(error).toMatchObject({ code: "unknown_ref", hint: expect.stringContaining("Give `from`") });

  world.write(path, { bad: "new\n" });
  expect((await server.call("workspace_start", { item, setup: true })).structuredContent.error).toMatchObject({
    message: expect.stringMatching(/no such package$/),
    hint: expect.stringContaining('`workspace_start {item: "ui", setup: true}`'),
  });
  const small = await server.ok("workspace_diff", { item });
  expect(small).toMatchObject({ ...(await world.ok(path, "diff")), paths: ["bad"], truncated: false });

  world.write(path, Object.fromEntries(Array.from({ length: 200 }, (_, index) => [`many/${index}`, "🙂\n"])));
  const first = await server.ok("workspace_diff", { item });
  const second = await server.ok("workspace_diff", { item, offset: first.nextOffset });
  expect([first.paths.length, first.pathCount, first.truncated, second.nextOffset]).toEqual([200, 201, true, null]);
  expect(first.patch + second.patch).toBe((await world.ok(path, "diff")).patch);
});

test("an agent sees the queue, and gives up its own work: all of it or none, and restorably", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const [ann, item] = [await connect(world, shop, { name: "ann" }), "fix"];
  await world.ok(shop.path, "pause");
  const { path } = await ann.work(item, { "a.txt": "a" });
  const { id } = await ann.ok("land_submit", { item });
  const head = world.commit(path, { "b.txt": "b" });
  const typed = await world.ok(path, "land", "--no-wait");
  await shop.work("other", { "c.txt": "c" });
  await world.ok(shop.path, "land", "other", "--no-wait");
  world.write(path, { "draft.txt": "draft" });
  const states = async () => (await ann.ok("queue_status")).submissions.map((row) => `${row.id} ${row.state}`);

  expect(await ann.refused("workspace_abandon", { item })).toBe("role_forbids");
  await world.ok(shop.path, "withdraw", typed.id);
  const sleeper = spawn("sleep", ["600"], { cwd: path });
  onTestFinished(() => void sleeper.kill());
  expect(await ann.refused("workspace_abandon", { item })).toBe("workspace_in_use");
  sleeper.kill();
  await once(sleeper, "exit");
  expect(await states()).toEqual(["1 queued", "3 queued", "2 withdrawn"]);
  const waiting = { code: "paused", message: "The queue is paused; ask a maintainer to resume the queue." };
  const queue = await ann.ok("queue_status");
  expect(queue).toMatchObject({ branch: "main", paused: true, open: 2, total: 3, nextOffset: null });
  expect(queue.submissions[0]).toEqual({ id, item, state: "queued", agent: "ann", priority: "normal", waiting });
  expect((await ann.call("land_status", { id })).content[1].text).toMatch(/ask a maintainer to resume the queue\.$/);

  const { error } = (await ann.call("workspace_finish", { item })).structuredContent;
  expect(error.hint).toContain('`workspace_abandon {item: "fix"}`');
  const abandoned = await ann.call("workspace_abandon", { item });
  expect(abandoned).toMatchObject({ structuredContent: { path, withdrawn: [id] }, content: [{ type: "text" }] });
  expect([existsSync(path), await states()]).toEqual([false, ["3 queued", "1 withdrawn", "2 withdrawn"]]);
  await world.ok(shop.path, "restore", item);
  expect([world.git(path, "rev-parse", "HEAD"), readFileSync(join(path, "draft.txt"), "utf8")]).toEqual([
    head,
    "draft",
  ]);

  // No tool but a new submission starts a runner that was stopped, so the hint must not lead back to `land_status`.
  await world.ok(shop.path, "stop");
  const stopped = (await ann.call("land_status", { id: 3, wait_seconds: 5 })).structuredContent.error;
  expect(stopped.hint).toBe("It is still queued: ask a maintainer to start the runner for submission 3.");
});
