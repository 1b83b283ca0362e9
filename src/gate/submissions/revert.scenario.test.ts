import { expect, test } from "vitest";
import { STYLES, styledRig } from "../../../test/own-work.ts";

test.each(STYLES)("in the style %s, a revert takes one submission out of the middle of a batch", async (style) => {
  const { world, shop, ok, json, onMain } = await styledRig(style);
  world.settings("[runs]\nmax = 1\n[workspaces]\nspares = 0\n");
  const files = () => onMain("ls-tree", "--name-only", "main", "a", "b1", "b2", "c").split("\n");
  await ok("pause");
  await shop.work("a", { a: "a\n" });
  world.commit((await shop.work("b", { b1: "1\n" })).path, { b2: "2\n" });
  await shop.work("c", { c: "c\n" });
  const ids = [];
  for (const item of ["a", "b", "c"]) ids.push((await ok("land", item, "--no-wait")).id);
  expect((await json("revert", ids[1])).error.code).toBe("not_landed");
  await ok("resume");
  expect((await ok("wait", ids[2])).generation).toBe((await ok("wait", ids[0])).generation);

  const revert = await ok("revert", ids[1]);
  expect([revert.state, revert.reverts, files()]).toEqual(["landed", ids[1], ["a", "c"]]);
  expect((await ok("wait", ids[1])).revertedBy).toBe(revert.id);
  expect((await json("revert", ids[1])).error.code).toBe("already_reverted");
  expect((await json("land", "b")).error.code).toBe("work_undone");
  await ok("revert", revert.id);
  expect(files()).toEqual(["a", "b1", "b2", "c"]);
});

test("a revert is queued once, and the hint of one that conflicts works", async () => {
  const { world, shop, ok, json, onMain } = await styledRig("squash");
  await shop.work("a", { a: "1\n", other: "" });
  const { id } = await ok("land", "a");
  shop.push({ a: "2\n" });
  await ok("pause");
  const queued = await ok("revert", id, "--no-wait");
  expect(await ok("revert", id, "--no-wait", "--priority", "high")).toMatchObject({ id: queued.id, priority: "high" });
  await ok("resume");
  const { exit, data } = await json("wait", queued.id);
  expect([exit, data.failure.paths, (await ok("wait", id)).revertedBy]).toEqual([3, ["a"], null]);

  const [start, update] = [...data.failure.hint.matchAll(/`slipway (.*?)`/g)].map(([, words]) => words.split(" "));
  const { path, item } = await ok(...start);
  expect((await json(...update)).exit).toBe(3);
  world.commit(path, { a: null });
  await ok("land", item);
  expect(onMain("ls-tree", "--name-only", "main", "a", "other")).toBe("");
  expect((await json("revert", id)).error.code).toBe("already_reverted");
});

test("an item that landed inside another is reverted alone, or with it", async () => {
  const { shop, ok, onMain } = await styledRig("squash");
  const files = () => onMain("ls-tree", "--name-only", "main", "lower", "middle", "upper");
  await shop.work("lower", { lower: "1\n" });
  await shop.work("middle", { middle: "2\n" }, "--from", "lower");
  await shop.work("upper", { upper: "3\n" }, "--from", "middle");
  const upper = await ok("land", "upper");
  await ok("revert", (await ok("status")).submissions.find(({ item }) => item === "middle").id);
  expect(files()).toBe("lower\nupper");
  await ok("revert", upper.id);
  expect(files()).toBe("");
});
