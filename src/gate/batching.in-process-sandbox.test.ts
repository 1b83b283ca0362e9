import { expect, test } from "vitest";
import { reaches, signals } from "../../test/gates.ts";
import { createWorld, policy } from "../../test/world.ts";

/** Queues a branch of the rig for each name, with a file of that name, while the rig is paused. */
async function queue(world, rig, names) {
  await world.ok(rig.path, "pause");
  const ids = [];
  for (const name of names) {
    world.git(rig.path, "switch", "-qc", name, "main");
    world.commit(rig.path, { [name]: "" });
    world.git(rig.path, "switch", "-q", "main");
    ids.push((await world.ok(rig.path, "land", "--branch", name, "--no-wait")).id);
  }
  return ids;
}

async function drain(world, rig, ids) {
  await world.ok(rig.path, "resume");
  const ends = [];
  for (const id of ids) ends.push((await world.json(rig.path, "wait", id)).data);
  return ends;
}

test.each(["merge", "squash"])("a good batch takes one run and one push, with a %s for each", async (style) => {
  const world = createWorld();
  world.settings("[runs]\nmax = 1\n");
  const shop = await world.rig("shop", { "slipway.toml": policy("true", `[landing]\nstyle = "${style}"\n`) });
  const ends = await drain(world, shop, await queue(world, shop, ["a", "b", "c", "d"]));
  expect(ends.map(({ generation }) => generation)).toEqual([1, 1, 1, 1]);
  const history = world.git(shop.canonical, "rev-list", "--first-parent", "--reverse", "-4", "main");
  expect(history.split("\n")).toEqual(ends.map(({ commit }) => commit));
  expect(world.git(shop.canonical, "rev-list", "--merges", "--count", "main")).toBe(style === "merge" ? "4" : "0");
  expect((await world.ok(shop.path, "log", ends[0].id)).trials).toMatchObject([{ id: 1, size: 4 }]);
});

test("several slots search a failing batch, and only its culprits are blamed", async () => {
  const world = createWorld();
  world.settings("[runs]\nmax = 3\n");
  const shop = await world.rig("shop", { "slipway.toml": policy("! ls bad* && ! ls left right") });
  const names = ["a", "left", "bad1", "b", "c", "right", "d", "bad2", "e"];
  const ends = await drain(world, shop, await queue(world, shop, names));
  const failed = ends.filter(({ state }) => state !== "landed").map(({ item, failure }) => `${item} ${failure.code}`);
  expect(failed).toEqual(["bad1 check_failed", "right clash", "bad2 check_failed"]);
});

test("a run that can no longer matter is cancelled, and another rig gets its turn", async () => {
  const world = createWorld();
  const outside = signals(world, "[runs]\nmax = 2\n");
  const shop = await world.rig("shop", { "slipway.toml": policy(`[ -e fix ] && exit; ${outside.waitFor("never")}`) });
  const blog = await world.rig("blog");
  const [stuck] = await queue(world, shop, ["stuck"]);
  await world.ok(shop.path, "resume");
  await reaches(world, shop, stuck, { step: "test" });
  expect((await drain(world, blog, await queue(world, blog, ["post"])))[0].state).toBe("landed");
  await drain(world, shop, await queue(world, shop, ["fix"]));
  await expect.poll(async () => (await world.ok(shop.path, "log", stuck)).trials[0].outcome).toBe("cancelled");
  expect((await world.ok(shop.path, "wait", stuck)).state).toBe("landed");
});
