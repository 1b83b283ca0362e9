import { existsSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { crash, planOf, scripted, startChange, until } from "../../test/changes.ts";
import { hook } from "../../test/gates.ts";
import { createWorld, policy } from "../../test/world.ts";
import { liveProcesses, workingIn } from "../host/processes/processes.ts";
import { runnerPid } from "../runner-client/summon.ts";
import { cancelChange, retryChange } from "./control.ts";

const attempts = ({ tasks }) => tasks.map((task) => task.attempts);
const agents = async ({ host }) => workingIn(host.paths.workspaces, await liveProcesses(host));

test("a stop, a cancellation and kill -9 leave no agent, repeat no finished task, and land the change once", async () => {
  const world = createWorld();
  const rig = await world.rig("shop");
  const before = rig.tip();
  const script = scripted(world, {
    plan: planOf({ t1: [], t2: ["t1"] }),
    tasks: { t2: `echo . >> t2.txt; echo "start $(wc -l < t2.txt)"; sleep 600 & ${until("go")}` },
  });
  const change = await startChange(world, "shop");
  await change.printed("t2", "start 1");
  expect(await agents(change)).not.toEqual([]);
  await world.ok(rig.path, "stop");
  expect([await agents(change), runnerPid(change.host), change.view().state]).toEqual([[], undefined, "running"]);

  const waiting = change.ended();
  await change.printed("t2", "start 2");
  expect(await cancelChange(change.host, change.row())).toMatchObject({ state: "cancelled" });
  expect([await agents(change), (await waiting).tasks[1].state, rig.tip()]).toEqual([[], "cancelled", before]);

  await retryChange(change.binding, change.row());
  await change.printed("t2", "start 3");
  await crash(change);
  await expect.poll(() => agents(change)).toEqual([]);

  // The canonical takes each push, and then holds the pusher: for a task, for the whole, and for the branch's deletion.
  const flag = (name) => join(script.folder, name);
  hook(
    world,
    rig.canonical,
    "post-receive",
    `n=$(ls ${script.folder} | grep -c pushed); touch ${flag("pushed")}$n
while [ -d ${script.folder} ] && [ ! -e ${flag("free")}$n ]; do sleep 0.05; done`,
  );
  script.raise("go");
  const ending = change.ended();
  for (const push of [0, 1, 2]) {
    await expect.poll(() => existsSync(flag(`pushed${push}`))).toBe(true);
    await crash(change);
    script.raise(`free${push}`);
  }
  const ended = await ending;
  expect(ended).toMatchObject({ state: "landed", generation: 1, commit: rig.tip() });
  expect([attempts(ended), rig.tip("main^")]).toEqual([[1, 4], before]);
  expect(world.git(rig.canonical, "for-each-ref", "--format=%(refname)")).toBe("refs/heads/main");
  await expect(cancelChange(change.host, change.row())).rejects.toMatchObject({ code: "already_ended" });
});

test("the limits on time and on agent calls end a change, and a retry renews them", async () => {
  const world = createWorld();
  await world.rig("shop");
  scripted(world, { more: '[changes]\ntimeout = "1s"', tasks: { t1: "sleep 600" } });
  const change = await startChange(world, "shop");
  expect((await change.ended()).failure).toMatchObject({ code: "time_limit" });
  expect(await agents(change)).toEqual([]);
  const { agentCalls } = change.row();
  scripted(world, { more: "[changes]\nagent_calls = 2", tasks: { t1: "mkdir -p .GIT; touch .GIT/file" } });
  await retryChange(change.binding, change.row());
  expect(await change.ended()).toMatchObject({ failure: { code: "call_limit" }, agentCalls: agentCalls + 2 });
  expect(change.view().tasks[0].failure).toMatchObject({ code: "unfit_file" });
});

test("a red target and a canonical that refuses cost no repair, and a retry goes on from the gate", async () => {
  const world = createWorld();
  const rig = await world.rig("shop", { "slipway.toml": policy("test -e mended") });
  scripted(world);
  const change = await startChange(world, "shop");
  const unblamed = { state: "failed", noVerdict: true, tasks: [{ attempts: 1, failure: null }] };
  expect(await change.ended()).toMatchObject({ ...unblamed, failure: { code: "target_red" } });
  rig.push({ mended: "" });
  hook(world, rig.canonical, "update", '[ "$1" != refs/heads/main ]');
  await retryChange(change.binding, change.row());
  expect(await change.ended()).toMatchObject({ ...unblamed, failure: { code: "push_refused" } });
  hook(world, rig.canonical, "update", "true");
  await retryChange(change.binding, change.row());
  expect(await change.ended()).toMatchObject({ state: "landed", noVerdict: false, agentCalls: 1 });
});

test("a retry on a target that is still red gives the agent the card", async () => {
  const world = createWorld();
  await world.rig("shop", { "slipway.toml": policy("test -e mended") });
  scripted(world, { tasks: { t1: { implement: "touch other", repair: "touch mended" } } });
  const change = await startChange(world, "shop");
  expect((await change.ended()).failure).toMatchObject({ code: "target_red" });
  await retryChange(change.binding, change.row());
  expect(await change.ended()).toMatchObject({ state: "landed", agentCalls: 2 });
});

test("an open change stands in the way of archiving, and --force cancels it", async () => {
  const world = createWorld();
  await world.ok(world.root, "project", "create", "Notes", "--slug", "notes");
  scripted(world, { tasks: { t1: 'echo "$PROMPT"; sleep 600' } });
  const change = await startChange(world, "notes");
  await change.printed("t1", "App conventions");
  expect((await world.json(world.root, "project", "archive", "notes")).error.message).toContain("change 1");
  await world.ok(world.root, "project", "archive", "notes", "--force");
  expect([(await change.ended()).state, await agents(change)]).toEqual(["cancelled", []]);
  await expect(retryChange(change.binding, change.row())).rejects.toMatchObject({ code: "project_archived" });
});
