import { expect, test } from "vitest";
import { reaches, signals } from "../../test/gates.ts";
import { check } from "../../test/trials.ts";
import { createWorld } from "../../test/world.ts";
import { describeProgress } from "../operations/gate/progress.ts";

/** Without one, the pass with which the tip landed would answer the probe. */
const CACHE = '[[checkout.cache]]\nkey = "README.md"\npaths = "deps"\n';

/** Lands work that fails, and gives what each probe of the target ran. */
async function probesFor(world, rig, item: string) {
  const { data } = await world.json((await rig.work(item, { bad: item })).path, "land");
  expect(data.state).toBe("failed");
  const { trials } = await world.ok(rig.path, "log", data.id);
  return trials
    .filter(({ purpose }) => purpose === "target")
    .map(({ runs }) => runs.map(({ step, verdict }) => `${step} ${verdict}`));
}

test.each([
  [false, []],
  [true, [["test passed"]]],
])("a probe runs only the failed check, and the next failure shares it (network: %s)", async (network, second) => {
  const world = createWorld();
  const policy = check("lint", "true") + check("test", "[ ! -e bad ]", { network }) + CACHE;
  const shop = await world.rig("shop", { "slipway.toml": policy });
  await world.ok((await shop.work("good", { good: "" })).path, "land");
  expect(await probesFor(world, shop, "one")).toEqual([["test passed"]]);
  expect(await probesFor(world, shop, "two")).toEqual(second);
});

test("a check that fails alone on the target is tried with those above it", async () => {
  const world = createWorld();
  const policy = check("build", "touch built") + check("test", "[ -e built ] && [ ! -e bad ]") + CACHE;
  const shop = await world.rig("shop", { "slipway.toml": policy });
  await world.ok((await shop.work("good", { good: "" })).path, "land");
  expect(await probesFor(world, shop, "one")).toEqual([["test failed"], ["build passed", "test passed"]]);
});

test("a target that fails a check only after those above it is red", async () => {
  const world = createWorld();
  const policy = check("build", "touch built") + check("lint", "[ ! -e built ]");
  const shop = await world.rig("shop", { "slipway.toml": policy });
  const { data } = await world.json((await shop.work("good", { good: "" })).path, "land");
  expect(data).toMatchObject({ state: "held", failure: { code: "target_red" } });
});

test("the failure shows while the probe runs", async () => {
  const world = createWorld();
  const outside = signals(world);
  const run = `if [ -e bad ]; then echo the sum is off; exit 1; fi; ${outside.waitFor("go")}`;
  const shop = await world.rig("shop", { "slipway.toml": check("test", run) });
  const { id } = await world.ok((await shop.work("bad", { bad: "" })).path, "land", "--no-wait");
  const waiting = { code: "cause", message: expect.stringMatching(/^It failed "test".*the sum is off/s) };
  await reaches(world, shop, id, { state: "testing", waiting });
  const [submission] = (await world.ok(shop.path, "status")).submissions;
  expect(describeProgress({ submission, paused: false, ahead: 0, trial: undefined })).toMatch(
    /^It failed.*the sum is off/,
  );
  outside.raise("go");
  expect((await world.json(shop.path, "wait", id)).data).toMatchObject({ state: "failed", waiting: null });
});
