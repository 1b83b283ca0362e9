import { expect, test } from "vitest";
import { reaches, signals } from "../../test/gates.ts";
import { check } from "../../test/trials.ts";
import { createWorld } from "../../test/world.ts";

const TRACED = { needs: [], trace: true };
const PACKAGES = ["a", "b", "c", "d"];

/**
 * A rig whose checks each run their package's script, and have passed once. Only the tracer knows what a script reads.
 */
async function monorepo(slots: number) {
  const world = createWorld();
  const outside = signals(world, `[runs]\nmax = ${slots}\n`);
  const files = Object.fromEntries(PACKAGES.map((name) => [`${name}/test`, "true\n"]));
  const policy = PACKAGES.map((name) => check(name, `cd ${name} && . ./test`, TRACED)).join("");
  const shop = await world.rig("shop", { ...files, "slipway.toml": policy });

  async function submit(name: string, changes: object) {
    world.git(shop.path, "switch", "-qc", name, "main");
    world.commit(shop.path, changes);
    world.git(shop.path, "switch", "-q", "main");
    return (await world.ok(shop.path, "land", "--branch", name, "--no-wait")).id;
  }
  const ended = async (id: number) => (await world.json(shop.path, "wait", id)).data;

  async function together(work: object) {
    await world.ok(shop.path, "pause");
    const ids = [];
    for (const [name, changes] of Object.entries(work)) ids.push(await submit(name, changes));
    await world.ok(shop.path, "resume");
    const ends = [];
    for (const id of ids) ends.push(await ended(id));
    return ends;
  }

  /** The checks that ran for a submission's own candidates. */
  async function ran(id: number) {
    const { trials } = await world.ok(shop.path, "log", id);
    const runs = trials.filter(({ purpose }) => purpose === "candidate").flatMap(({ runs }) => runs);
    return runs.filter(({ verdict }) => verdict === "passed" || verdict === "failed").map(({ step }) => step);
  }

  await ended(await submit("first", { "README.md": "1\n" }));
  return { world, outside, shop, submit, ended, together, ran };
}

test("a quick submission lands past a slow one, and one that needs no run does so with every slot busy", async () => {
  const { world, outside, shop, submit, ended, ran } = await monorepo(2);
  const slow = await submit("slow", { "a/test": outside.waitFor("go") });
  await reaches(world, shop, slow, { step: "a" });
  expect((await ended(await submit("quick", { "b/test": ": quick" }))).state).toBe("landed");
  const slower = await submit("slower", { "c/test": outside.waitFor("go") });
  await reaches(world, shop, slower, { step: "c", lane: "c" });
  await reaches(world, shop, slow, { lane: "a" });
  expect((await ended(await submit("words", { "README.md": "2\n" }))).state).toBe("landed");
  outside.raise("go");
  expect([(await ended(slow)).state, (await ended(slower)).state]).toEqual(["landed", "landed"]);
  expect([await ran(slow), await ran(slower)]).toEqual([["a"], ["c"]]);
});

test("a culprit makes no other lane run again", async () => {
  const { together, ran } = await monorepo(2);
  const ends = await together({ a: { "a/test": "false" }, b: { "b/test": ": 2" }, c: { "c/test": ": 2" } });
  expect(ends.map(({ state }) => state)).toEqual(["failed", "landed", "landed"]);
  expect([await ran(ends[1].id), await ran(ends[2].id)]).toEqual([["b"], ["c"]]);
});

test("two that pass alone and fail together never both land, though nothing predicted it", async () => {
  const { together } = await monorepo(2);
  const ends = await together({
    reads: { "a/test": "test ! -e ../b/flag" },
    writes: { "b/test": ": 2", "b/flag": "" },
  });
  expect(ends.map(({ state }) => state).sort()).toEqual(["failed", "landed"]);
  expect(ends.find(({ failure }) => failure).failure).toMatchObject({ check: "a", code: "clash" });
});

test("of two that conflict, the earlier lands, however slow it is", async () => {
  const { world, outside, shop, submit, ended } = await monorepo(2);
  const slow = await submit("slow", { "a/test": outside.waitFor("go"), "README.md": "slow\n" });
  const quick = await submit("quick", { "README.md": "quick\n" });
  await reaches(world, shop, quick, { waiting: { code: "conflict", submissions: [slow] } });
  outside.raise("go");
  expect([(await ended(slow)).state, (await ended(quick)).state]).toEqual(["landed", "conflict"]);
});

test("one failed check that the target passes is enough for a blame, and the card names them all", async () => {
  const { shop, submit, ended } = await monorepo(2);
  shop.push({ "a/test": "false" });
  const { state, failure } = await ended(await submit("bad", { "b/test": "false", "c/test": "false" }));
  // The target is asked about both at once, and the first answer decides.
  expect(`${state} ${failure.check}. ${failure.summary}`).toMatch(
    /^failed (b. Also failed: a, c|c. Also failed: a, b)\./,
  );
});
