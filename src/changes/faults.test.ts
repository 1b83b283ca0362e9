import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { planOf, scripted, startChange, until } from "../../test/changes.ts";
import { hook } from "../../test/gates.ts";
import { createWorld, policy } from "../../test/world.ts";
import { liveProcesses } from "../host/processes/processes.ts";
import { changeById, insertChange } from "../store/apps/changes.ts";
import { allRigs } from "../store/repositories/rigs.ts";
import { ChangeJob } from "./job.ts";

/** Those of the test's own home. */
async function conductors({ host, id }) {
  const lock = join(host.paths.locks, `change-${id}.lock`);
  return (await liveProcesses(host)).filter(({ paths }) => paths.includes(lock));
}

function killAll(found) {
  expect(found).not.toEqual([]);
  for (const { pid } of found) process.kill(pid, "SIGKILL");
}

test("a sandbox that is lost under an agent gives no verdict, and blames no task", async () => {
  const world = createWorld();
  const rig = await world.rig("shop");
  scripted(world, { tasks: { t1: "sleep 600" } });
  const change = await startChange(world, "shop");
  await change.printed("t1", "implement");
  const pids = (await conductors(change)).map(({ pid }) => pid);
  const all = await liveProcesses(change.host);
  killAll(all.filter(({ name, parent }) => name === "bwrap" && pids.includes(parent)));
  expect(await world.json(rig.path, "change", "--wait", change.id)).toMatchObject({
    exit: 4,
    data: { failure: { code: "agent_lost" }, tasks: [{ attempts: 1, failure: null }] },
  });
});

test("a crash as the branch is made loses nothing, and a held task lands once a sibling mends the target", async () => {
  const world = createWorld();
  const rig = await world.rig("shop", { "slipway.toml": policy("test -e mended") });
  const script = scripted(world, { plan: planOf({ t1: [], t2: [] }), tasks: { t2: `${until("go")}; touch mended` } });
  const wait = `here=${script.folder}; touch "$here/pushed"
while [ -d "$here" ] && [ ! -e "$here/free" ]; do sleep 0.05; done`;
  hook(world, rig.canonical, "post-receive", wait);
  const change = await startChange(world, "shop");
  await expect.poll(() => existsSync(join(script.folder, "pushed"))).toBe(true);
  killAll(await conductors(change));
  script.raise("free");

  await expect.poll(() => change.view().tasks[0].submissions[0]?.state).toBe("held");
  script.raise("go");
  expect(await change.ended()).toMatchObject({ state: "landed", agentCalls: 2, generation: 1 });
  expect(world.git(rig.canonical, "show", "main:t1.txt")).toBe("t1");
});

test("after three conductors have exited with an error, the change has no verdict", async () => {
  const world = createWorld();
  const rig = await world.rig("shop");
  const starts = join(world.root, "starts");
  world.write(world.root, { "broken.cjs": `require("fs").appendFileSync("${starts}", "."); process.exit(1);` });
  const host = world.host();
  const fields = { goal: "Go", clientRequestId: null, target: "main", branch: "slipway-change/1" };
  const { id } = insertChange(host, { ...fields, rigId: allRigs(host)[0].id });
  const job = new ChangeJob({ ...host, installation: { ...host.installation, entry: join(world.root, "broken.cjs") } });
  const tended = () => {
    job.tend();
    return changeById(host, id).state;
  };
  await expect.poll(tended).toBe("failed");
  expect(readFileSync(starts, "utf8")).toBe("...");
  const answer = await world.json(rig.path, "change", "--wait", id);
  expect(answer).toMatchObject({ exit: 4, data: { failure: { code: "conductor_failed" } } });
});
