import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { signals } from "../../test/gates.ts";
import { createWorld, policy } from "../../test/world.ts";

const read = (pid: string, name: string): string => {
  try {
    return readFileSync(`/proc/${pid}/${name}`, "utf8");
  } catch {
    return "";
  }
};

function depthOf(pid: string): number {
  const parent = /^PPid:\s+([1-9]\d*)/m.exec(read(pid, "status"))?.[1];
  return parent ? depthOf(parent) + 1 : 0;
}

/** The processes whose command line has a text, outermost first. */
const processesWith = (text: string): number[] =>
  readdirSync("/proc")
    .filter((pid) => read(pid, "cmdline").includes(text))
    .sort((a, b) => depthOf(a) - depthOf(b))
    .map(Number);

test.each([
  ["its command", -1],
  ["its sandbox", 0],
])("a check is run again, in a fresh place, when %s is killed from outside", async (_, which) => {
  const world = createWorld();
  const outside = signals(world);
  const run = `test ! -e half || exit 1; touch half; echo waiting; test -e ${outside.path("go")} || tail -f ${outside.path("hold")}`;
  outside.raise("hold");
  const shop = await world.rig("shop", { "slipway.toml": policy(run) });
  const landing = world.json((await shop.work("item", { a: "" })).path, "land");
  await expect.poll(async () => (await world.json(shop.path, "log", 1)).data?.log).toContain("waiting");
  await expect.poll(() => processesWith(`tail\0-f\0${outside.path("hold")}`)).toHaveLength(1);
  outside.raise("go");
  process.kill(processesWith(outside.path("hold")).at(which), "SIGKILL");
  expect((await landing).data.state).toBe("landed");
  const { trials } = await world.ok(shop.path, "log", 1);
  expect(trials.flatMap(({ runs }) => runs.map(({ verdict }) => verdict))).toEqual(["lost", "passed"]);
});

test("a check that is killed twice gets no verdict, names memory, and does not stop the queue", async () => {
  const world = createWorld();
  const scripts = { test: "test ! -e hog || kill -9 $$" };
  const files = { "slipway.toml": policy("npm test", "retries = 3"), "package.json": JSON.stringify({ scripts }) };
  const shop = await world.rig("shop", files);
  await world.ok(shop.path, "pause");
  for (const item of ["hog", "fine"]) await world.ok((await shop.work(item, { [item]: "" })).path, "land", "--no-wait");
  await world.ok(shop.path, "resume");
  expect(await world.json(shop.path, "wait", 1)).toMatchObject({
    exit: 4,
    data: { state: "error", failure: { code: "run_killed", summary: expect.stringContaining("memory") } },
  });
  expect((await world.ok(shop.path, "log", 1)).log.match(/killed with SIGKILL/g)).toHaveLength(2);
  expect((await world.ok(shop.path, "wait", 2)).state).toBe("landed");
});
