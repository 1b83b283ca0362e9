import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { spawnCommand } from "../../../test/commands.ts";
import { hookTable, listener, webhook } from "../../../test/hooks.ts";
import { createWorld, ENTRY } from "../../../test/world.ts";

const [STARTED, FINISHING] = ["workspace_started", "workspace_finishing"];

test("start, finish, restore and gc wait for their hooks, which run in the workspace", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const seen = join(world.root, "seen");
  const hook = listener(world, "hook", `echo "$(pwd -P) $PORT $SLIPWAY_ITEM $(ls README.md)" > ${seen}; echo noise`);
  world.settings(`${hookTable({ on: [STARTED, FINISHING], run: hook.run })}[workspaces]\nspares = 0\nidle = "0s"\n`);
  const workspace = await world.ok(shop.path, "start", "a b");
  const { path, port } = workspace;
  expect(hook.heard()).toEqual([{ id: expect.any(String), event: STARTED, rig: "shop", workspace }]);
  expect(readFileSync(seen, "utf8")).toBe(`${path} ${port} a b README.md\n`);

  await world.ok(shop.path, "start", "a b");
  world.commit(path, { work: "" });
  expect((await world.json(shop.path, "finish", "a b")).error.code).toBe("unlanded_work");
  expect(hook.events()).toEqual([STARTED]);
  rmSync(seen);
  await world.ok(shop.path, "finish", "a b", "--force");
  expect(readFileSync(seen, "utf8")).toBe(`${path} ${port} a b README.md\n`);
  await world.ok(shop.path, "restore", "a b");
  world.git(path, "push", "-q", "origin", "HEAD:main");
  await world.ok(shop.path, "gc", "--dry-run");
  expect(hook.events()).toEqual([STARTED, FINISHING, STARTED]);
  await expect.poll(async () => (await world.ok(shop.path, "gc")).removed).toEqual(["a b"]);
  expect(hook.events()).toEqual([STARTED, FINISHING, STARTED, FINISHING]);
  expect(new Set(hook.heard().map(({ id }) => id)).size).toBe(4);

  const gone = await world.ok(shop.path, "start", "gone");
  rmSync(gone.path, { recursive: true });
  await world.ok(shop.path, "finish", "gone");
  expect(readFileSync(seen, "utf8")).toContain(` ${gone.port} gone \n`);
});

test("a failure is a warning, and the next start runs only the hook that failed, as corrected", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const [good, bad, corrected] = [
    listener(world, "good", `(cd /; while [ -d ${world.root} ]; do sleep 0.2; done) &`),
    listener(world, "bad", "echo no database >&2; exit 3"),
    listener(world, "corrected"),
  ];
  const tables = (run) =>
    hookTable({ on: STARTED, run: good.run }) +
    hookTable({ on: STARTED, run }) +
    hookTable({ on: FINISHING, run: ["no-such-program"] });
  const problems = async () => (await world.ok(shop.path, "status")).hookProblems;
  world.settings(tables(bad.run));
  const { exit, data, stderr } = await world.json(shop.path, "start", "a");
  expect([exit, stderr]).toEqual([
    0,
    expect.stringMatching(/hook 2 \(sh\) exited with status 3: no database\n.*start a/),
  ]);
  expect(await problems()).toMatchObject([{ hook: 2, hint: expect.stringContaining('start "a" again') }]);
  await world.ok(shop.path, "start", "a");
  world.settings(tables(corrected.run));
  await world.ok(shop.path, "start", "a");
  await world.ok(shop.path, "start", "a");
  expect([...bad.heard(), ...corrected.heard()]).toEqual(Array(3).fill(good.heard()[0]));
  expect([good.events(), await problems()]).toEqual([[STARTED], []]);

  world.settings(tables([]));
  for (const command of [
    ["start", "b"],
    ["finish", "a"],
  ])
    expect((await world.json(shop.path, ...command)).error.code).toBe("bad_settings");
  expect((await world.ok(shop.path, "list")).workspaces).toMatchObject([{ item: "a" }]);

  world.settings(tables(corrected.run));
  const finished = await world.json(shop.path, "finish", "a");
  expect([finished.exit, existsSync(data.path)]).toEqual([0, false]);
  expect(finished.stderr).toContain("hook 3 (no-such-program) was not found");
  expect(await problems()).toMatchObject([{ hook: 3, message: expect.stringContaining("1 event given up") }]);
});

test("a command that is killed in its hook leaves the event to the next, and what a hook commits is kept", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const fatal = join(world.root, "fatal");
  const hook = listener(world, "hook", `if [ -e ${fatal} ]; then rm ${fatal}; kill -9 $PPID; fi`);
  const commit = ["git", "commit", "--allow-empty", "-m", "Farewell"];
  const both = hookTable({ on: [STARTED, FINISHING], run: hook.run });
  world.settings(both);
  async function killed(...argv) {
    world.write(world.root, { fatal: "" });
    expect((await spawnCommand({ entry: ENTRY, argv, cwd: shop.path, env: world.env })).exit).toBeNull();
  }
  await killed("start", "a");
  const { path } = await world.ok(shop.path, "start", "a");
  await killed("finish", "a");
  await world.ok(shop.path, "start", "a");
  await killed("finish", "a");
  await world.ok(shop.path, "finish", "a");
  const ids = hook.heard().map(({ id }) => id);
  expect(hook.events()).toEqual([STARTED, STARTED, FINISHING, STARTED, FINISHING, FINISHING]);
  expect(ids.map((id) => ids.indexOf(id))).toEqual([0, 0, 2, 3, 4, 4]);

  world.settings(hookTable({ on: FINISHING, run: commit }));
  for (const command of ["restore", "finish", "restore"]) await world.ok(shop.path, command, "a");
  expect(world.git(path, "log", "-1", "--format=%s")).toBe("Farewell");
});

test("the runner retries a webhook after its workspace is gone", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const server = await webhook(503);
  world.settings(hookTable({ on: FINISHING, url: server.url }));
  await world.ok(shop.path, "start", "a");
  const { stderr } = await world.json(shop.path, "finish", "a");
  expect(stderr).toContain("hook 1 (a webhook) answered 503\nThe runner will try it again.");
  server.status = 200;
  await expect.poll(async () => (await world.ok(shop.path, "status")).hookProblems).toEqual([]);
  expect(server.posts.slice(0, 2)).toEqual([server.posts[0], server.posts[0]]);
});
