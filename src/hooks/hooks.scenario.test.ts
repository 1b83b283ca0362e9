import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scripted, startChange } from "../../test/changes.ts";
import { reaches } from "../../test/gates.ts";
import { hookTable, listener, webhook } from "../../test/hooks.ts";
import { createWorld, policy } from "../../test/world.ts";
import { hasEnded } from "../host/processes/own-processes.ts";
import { database } from "../store/database/database.ts";
import { owesHooks } from "../store/queue/hook-events.ts";
import { recheckHold } from "../store/queue/line.ts";
import { insertSubmission, moveSubmission } from "../store/queue/submissions.ts";
import { targetAuditOf, updateTargetAudit } from "../store/queue/target-audits.ts";

const OPEN = '[runs]\nexecutor = "open"\n';
const OF_THE_GATE = ["landed", "failed", "conflict", "error", "held", "target_red"];
const NO_BUG = { "slipway.toml": policy("test ! -e bug") };

const delivered = (world) => expect.poll(() => owesHooks(world.host())).toBe(false);
const problemsOf = async (world, rig) => (await world.ok(rig.path, "status")).hookProblems;

test("each ending reaches the hooks that want it once, as --json gives it, past one that hangs", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", NO_BUG);
  const [all, other, stuck] = [listener(world, "all"), listener(world, "other"), listener(world, "stuck", "sleep 600")];
  const server = await webhook();
  const working =
    OPEN +
    hookTable({ on: OF_THE_GATE, run: all.run }) +
    hookTable({ on: OF_THE_GATE, run: other.run, rig: "blog" }) +
    hookTable({ on: "landed", url: server.url, rig: "Shop" });
  world.settings(working + hookTable({ on: OF_THE_GATE, run: stuck.run, timeout: "1h" }));
  const item = '$(touch pwned) "a"';
  const [first, rival] = [await shop.work(item, { a: "1" }), await shop.work("rival", { a: "2" })];
  const bad = await shop.work("bad", { bug: "" });
  const landed = await world.ok(first.path, "land");
  await expect.poll(stuck.events).toEqual(["landed"]);
  expect((await world.json(bad.path, "check")).data.passed).toBe(false);
  const ended = [landed, (await world.json(rival.path, "land")).data, (await world.json(bad.path, "land")).data];

  await expect.poll(all.events).toEqual(["landed", "conflict", "failed"]);
  const id = expect.any(String);
  expect(all.heard()).toEqual(ended.map((submission) => ({ id, event: submission.state, rig: "shop", submission })));
  expect(new Set(all.heard().map(({ id }) => id)).size).toBe(3);
  await expect
    .poll(() => server.posts)
    .toEqual([{ method: "POST", type: "application/json", body: `${JSON.stringify(all.heard()[0])}\n` }]);

  // A rebuild writes the history again, which is no news.
  await world.ok(world.root, "stop");
  world.settings(working);
  for (const part of ["", "-wal", "-shm"]) rmSync(join(world.home, `slipway.db${part}`), { force: true });
  const { checks } = (await world.json(world.root, "doctor")).data;
  expect(checks.find(({ name }) => name === "hook 2").hint).toContain('No rig is called "blog"');
  expect(await world.ok(shop.path, "wait", landed.id)).toMatchObject({ state: "landed" });
  await delivered(world);
  expect([all.heard().length, other.heard(), stuck.events()]).toEqual([3, [], ["landed"]]);
});

test("a red target is told once for a commit, and each hold once, through waits, a resume and a new runner", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("test ! -e bug", '[landing]\naudit = "24h"\n') });
  const all = listener(world, "all");
  world.settings(OPEN + hookTable({ on: OF_THE_GATE, run: all.run }));
  const [one, two] = [await shop.work("one", { one: "" }), await shop.work("two", { two: "" })];
  shop.push({ bug: "" });
  const { id } = (await world.json(one.path, "land")).data;
  await world.json(two.path, "land");
  for (const command of [["wait", id], ["resume"], ["stop"], ["wait", id], ["wait", id + 1]])
    await world.json(shop.path, ...command);
  await reaches(world, shop, id, { state: "held" });
  await delivered(world);
  expect(all.heard().map(({ event, submission }) => [event, submission.item, submission.failure.code])).toEqual([
    ["held", "one", "target_red"],
    ["target_red", "one", "target_red"],
    ["held", "two", "target_red"],
  ]);

  for (const each of [id, id + 1]) await world.ok(shop.path, "withdraw", each);
  shop.push({ more: "" });
  await expect.poll(() => targetAuditOf(world.host(), 1)?.everyMs).toBeGreaterThan(0);
  updateTargetAudit(world.host(), 1, { since: 0 });
  await expect
    .poll(() => all.heard().slice(3))
    .toMatchObject([{ event: "target_red", audit: { failure: { checks: ["test"] } } }]);
});

test("an event is stored only if there are hooks, waits for valid settings, and shows things as they were", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const [host, all] = [world.host(), listener(world, "all")];
  const fields = { rigId: 1, kind: "land", target: "main", workspaceId: null, agent: null, adoptPolicy: false };
  const submit = (item) => insertSubmission(host, { ...fields, item, head: shop.tip() }).id;
  const hold = (id, code) =>
    moveSubmission(host, id, { state: "held", failure: { check: null, summary: code, paths: [], code, hint: "" } });
  world.settings('# [[hook]]\n# on = "failed"\n');
  moveSubmission(host, submit("unheard"), { state: "failed" });
  expect(database(host).all("SELECT * FROM hookEvents")).toEqual([]);

  world.settings(hookTable({ on: "hled", run: all.run }));
  const id = submit("risky");
  for (const code of ["needs_approval", "needs_approval", "host_failed"]) {
    hold(id, code);
    recheckHold(host, id);
  }
  moveSubmission(host, id, { state: "error" });
  expect(await problemsOf(world, shop)).toMatchObject([{ hook: null, message: expect.stringContaining("hook[1].on") }]);
  world.settings(hookTable({ on: OF_THE_GATE, run: all.run }));
  await expect
    .poll(() => all.heard().map(({ event, submission }) => [event, submission.state, submission.failure?.code]))
    .toEqual([
      ["held", "held", "needs_approval"],
      ["held", "held", "host_failed"],
      ["error", "error", undefined],
    ]);
});

test("a delivery outlives a killed runner, with the same id", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const once = join(world.root, "once");
  const hook = listener(world, "hook", `mkdir ${once} || exit 0; while [ -d ${once} ]; do sleep 0.1; done`);
  world.settings(OPEN + hookTable({ on: "landed", run: hook.run, retries: 0 }));
  await world.ok((await shop.work("a", { a: "" })).path, "land");
  await expect.poll(() => existsSync(once)).toBe(true);
  const { pid } = (await world.ok(shop.path, "status")).runner;
  process.kill(pid, "SIGKILL");
  await expect.poll(async () => (await world.ok(shop.path, "status")).runner?.pid ?? pid).not.toBe(pid);
  await delivered(world);
  expect(hook.heard()).toEqual([hook.heard()[0], hook.heard()[0]]);
});

test("hooks that fail or hang are retried, given up and reported, and no URL is shown", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const [down, moved, pidFile] = [await webhook(500), await webhook(404), join(world.root, "pid")];
  const hanging = ["sh", "-c", `echo calling ${down.url}; sleep 600 & echo $! > ${pidFile}; wait`];
  const tables = (third) =>
    OPEN +
    hookTable({ on: "landed", url: down.url, retries: 1 }) +
    hookTable({ on: "landed", run: hanging, timeout: "1s", retries: 0 }) +
    hookTable({ on: "landed", ...third });
  world.settings(tables({ url: moved.url }));
  await world.ok((await shop.work("a", { a: "" })).path, "land");
  const messages = async () => (await problemsOf(world, shop)).map(({ message }) => message);
  await expect
    .poll(messages)
    .toEqual([
      "On landed, hook 1 (a webhook) answered 500 (1 event given up)",
      "On landed, hook 2 (sh) timed out after 1s: calling [URL] (1 event given up)",
      "On landed, hook 3 (a webhook) answered 404 (1 event to try again)",
    ]);
  expect(down.posts).toEqual([down.posts[0], down.posts[0]]);
  await expect.poll(() => hasEnded(Number(readFileSync(pidFile, "utf8")))).toBe(true);
  const [status, doctor] = [await world.run(shop.path, ["status"]), await world.run(shop.path, ["doctor"])];
  for (const text of [status.stdout, doctor.stdout, readFileSync(join(world.home, "logs/runner.log"), "utf8")]) {
    expect(text).toContain("hook 1 (a webhook) answered 500");
    expect(text).not.toMatch(/SECRET|127\.0\.0\.1/);
  }
  expect(doctor.stdout).toMatch(/^problem +hook 3 /m);

  const corrected = listener(world, "corrected");
  world.settings(tables({ run: corrected.run }));
  await expect.poll(corrected.heard).toEqual([JSON.parse(moved.posts[0].body)]);
  down.status = 204;
  await world.ok((await shop.work("b", { b: "" })).path, "land");
  await expect.poll(async () => (await problemsOf(world, shop)).map(({ hook }) => hook)).toEqual([2]);
});

test("a change's workspaces and its end reach the hooks", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const all = listener(world, "all");
  const on = ["workspace_started", "workspace_finishing", "change_ended"];
  scripted(world, { more: OPEN + hookTable({ on, run: all.run }) });
  const change = await startChange(world, shop.name);
  await change.ended();
  await expect.poll(all.events).toEqual(on);
  expect(all.heard()[2].change).toEqual({ ...change.view(), state: "landed" });
});
