import { join } from "node:path";
import { expect, test } from "vitest";
import { pasteAll } from "../../../../test/paste.ts";
import { serve } from "../../../../test/server.ts";
import { openTerminal } from "../../../../test/terminal.ts";
import { createWorld, ENTRY, policy } from "../../../../test/world.ts";
import * as schemas from "../../../http/schemas.ts";

const soon = (read) => expect.poll(read, { timeout: 30_000 });
const refused = (status, code) => ({ status, error: { code } });
const task = (key, title, ...dependsOn) => ({ key, title, kind: "implement", objective: title, dependsOn });

function script(world, tasks, agent) {
  world.write(world.root, { "reply.json": JSON.stringify({ title: "Two <b>files", tasks, ranking: [3, 2, 1, 0] }) });
  world.settings(`[agent]\ncommand = ["sh", "-c", ${JSON.stringify(agent)}]
[model]\ncommand = ["cat", "${join(world.root, "reply.json")}"]\n[changes]\nrepairs = 1\n`);
}

test("a change is followed in plain lines, and read back through both doors", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("test ! -e bad") });
  const run = (...args) => world.run(shop.path, ["change", ...args]);
  expect(await world.json(shop.path, "change", "Add")).toMatchObject({ exit: 2, error: { code: "no_agent" } });
  for (const args of [[], ["Add", "--list"], ["--show", 1, "--task", "t1"]])
    expect(await world.json(shop.path, "change", ...args)).toMatchObject({ exit: 2, error: { code: "usage" } });
  script(
    world,
    [task("t1", "First"), task("t2", "Second", "t1")],
    `printf '\\033[31mon %s\\010\\n' $SLIPWAY_TASK; echo $SLIPWAY_ROLE > $SLIPWAY_TASK
     rm -f bad; if [ $SLIPWAY_TASK$SLIPWAY_ROLE = t2implement ]; then touch bad; fi`,
  );
  expect(await world.json(shop.path, "change", "Add", "--request")).toMatchObject({ error: { code: "no_forge" } });
  const { api, events } = await serve(world);
  const seen = await events();

  const { exit, stdout, stderr } = await run("Add \x1b[2Jtwo files");
  expect([exit, stderr]).toEqual([0, expect.stringContaining("t2 waiting: Second (after t1)")]);
  expect(stdout).toMatch(/^Two <b>files \(change 1\) landed on main as \w+, generation 1\nt1 landed: First\n/);
  expect(stdout).toMatch(/t2 landed: Second\n {2}#\d+ failed the check "test"\n {2}#\d+ passed\n/);
  expect(stderr).toContain("Add \\u001b[2Jtwo files (change 1) planning");
  expect(seen).toContainEqual({ type: "change", rig: "shop", id: 1 });
  expect((await run("--list")).stdout).toMatch(/^1 +landed +2\/2 +Two <b>files$/m);
  expect((await run("--output", 1)).stdout).toMatch(/^── t1\non t1\\b\n\n── t2\non t2\\b\n\n── attempt 2\n/);
  expect((await run("--diff", 1, "--task", "t2")).stdout).toMatch(/^diff --git a\/t2 b\/t2\n.*\+repair\n$/s);

  const path = "/v1/rigs/shop/changes";
  const change = schemas.change.parse((await api("GET", `${path}/1`)).data);
  expect(await world.ok(shop.path, "change", "--wait", 1)).toEqual(change);
  const listed = schemas.changeList.parse((await api("GET", path)).data);
  expect(listed).toEqual({ changes: [change], agent: "sh", hasForge: false });
  expect(schemas.changeDiff.parse((await api("GET", `${path}/1/diff`)).data).paths).toEqual(["t1", "t2"]);
  const output = schemas.taskOutput.parse((await api("GET", `${path}/1/tasks/t1/output?offset=5`)).data);
  expect(output).toMatchObject({ text: "on t1\b\n", done: true });
  expect(await api("GET", `${path}/1/diff?task=t9`)).toMatchObject(refused(404, "unknown_task"));
  expect(await api("POST", `${path}/1/retry`)).toMatchObject(refused(409, "already_ended"));
});

test("a project's change is made once, drawn live, cancelled and retried", async () => {
  const world = createWorld();
  const { api } = await serve(world);
  await api("POST", "/v1/projects", { name: "Notes", slug: "notes" });
  const [path, request] = ["/v1/projects/notes/changes", { goal: "Keep notes", clientRequestId: "once" }];
  expect(await api("POST", path, request)).toMatchObject(refused(409, "no_agent"));
  expect((await api("GET", "/v1/projects/notes/suggestions")).data).toEqual({ suggestions: [], generation: 0 });
  script(world, [task("t1", "Begin"), task("t2", "Go on", "t1")], "echo thinking hard; sleep 600");
  expect((await api("GET", "/v1/projects/notes/suggestions")).data.suggestions).toHaveLength(4);
  for (const goal of [" ", "x".repeat(4001)])
    expect(await api("POST", path, { goal })).toMatchObject(refused(400, "bad_goal"));
  const posts = await Promise.all([api("POST", path, request), api("POST", path, request)]);
  expect(posts.map(({ status, data }) => `${status} ${data.id}`).sort()).toEqual(["200 1", "201 1"]);
  const unknown = await api("GET", `${path}/2`);
  expect(unknown).toMatchObject(refused(404, "unknown_change"));
  expect(pasteAll(world, unknown.error.hint)).toMatchObject([{ status: 0 }]);

  const wait = `'${process.execPath}' '${ENTRY}' --rig notes change --wait 1; echo "exit $?"; sleep 600`;
  const { screen } = openTerminal(world, world.root, wait);
  await soon(screen).toMatch(/t1 {2}working {4}Begin\n│ +> thinking hard\n╰─○ +t2 {2}waiting {4}Go on/);
  expect(await api("POST", `${path}/1/cancel`)).toMatchObject({ status: 200, data: { state: "cancelled" } });
  await soon(screen).toMatch(/^Two <b>files \(change 1\) cancelled\n.*exit 1/s);

  script(world, [], "true");
  const retried = await world.json(world.root, "--rig", "notes", "change", "--retry", 1);
  expect(retried).toMatchObject({ exit: 1, data: { state: "failed", failure: { summary: expect.any(String) } } });
  const { hint } = (await api("GET", `${path}/1`)).data.failure;
  expect(pasteAll(world, hint)).toMatchObject([{ status: 1, stdout: expect.stringContaining("(change 1) failed") }]);
});
