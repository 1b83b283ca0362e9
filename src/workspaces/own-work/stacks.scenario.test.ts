import { describe, expect, test } from "vitest";
import { STYLES, styledRig } from "../../../test/own-work.ts";

async function stack(style, lowerFiles = { "lower.txt": "lower\n", "debug.txt": "debug\n" }) {
  const rig = await styledRig(style);
  const lower = await rig.work("lower", lowerFiles);
  return { ...rig, lower, upper: await rig.work("upper", { "upper.txt": "upper\n" }, "--from", "lower") };
}

describe.each(STYLES)("in the style %s", (style) => {
  test("the gate restacks work whose parent was amended, landed and finished", async () => {
    const { ok, amend, lower, main, everHad } = await stack(style);
    amend(lower, { "debug.txt": null });
    await ok("land", "lower");
    await ok("finish", "lower");
    expect((await ok("land", "upper")).includes).toEqual([]);
    expect([main(), everHad("debug.txt")]).toEqual([["lower.txt", "upper.txt"], false]);
    await ok("finish", "upper");
  });

  test("the upper item lands the lower with it, and says so", async () => {
    const { world, shop, ok, main, amend, lower, onMain } = await stack(style);
    expect((await ok("list")).workspaces.map(({ parent }) => parent)).toEqual([null, "lower"]);
    expect((await ok("diff", "upper")).paths).toEqual(["upper.txt"]);
    expect((await world.run(shop.path, ["land", "upper"])).stdout).toMatch(/landed on main.* with "lower"/);
    expect((await ok("land", "upper")).includes).toEqual(["lower"]);
    expect(onMain("log", "-1", "--format=%(trailers:key=Slipway-Includes,valueonly)")).toBe(`${lower.head} lower`);
    expect(main()).toEqual(["debug.txt", "lower.txt", "upper.txt"]);
    expect(await ok("land", "lower")).toMatchObject({ item: "lower", state: "landed", commit: shop.tip() });
    amend(lower, { "debug.txt": null });
    await ok("land", "lower");
    expect(main()).toEqual(["lower.txt", "upper.txt"]);
  });

  test("the upper item deletes a file of the lower, one after the other and in one batch", async () => {
    const { world, ok, work, upper, queue, main } = await stack(style);
    world.commit(upper.path, { "debug.txt": null });
    await ok("land", "lower");
    await ok("land", "upper");
    await work("low", { "low.txt": "low\n" });
    await work("up", { "low.txt": null }, "--from", "low");
    await ok("pause");
    const ids = [await queue("low"), await queue("up")];
    await ok("resume");
    const [low, up] = [await ok("wait", ids[0]), await ok("wait", ids[1])];
    expect([main(), up.generation, up.includes]).toEqual([["lower.txt", "upper.txt"], low.generation, []]);
  });
});

test("work on a rewritten parent is refused until update has restacked it", async () => {
  const { ok, json, amend, lower, upper, main, follow, filesIn, everHad } = await stack("merge");
  amend(lower, { "debug.txt": null });
  const { error } = await json("land", "upper");
  expect(error.code).toBe("parent_rewritten");
  expect((await follow(error)).data).toMatchObject({ outcome: "merged", restacked: true, incoming: ["debug.txt"] });
  expect([filesIn(upper), (await ok("diff", "upper")).paths]).toEqual([["lower.txt", "upper.txt"], ["upper.txt"]]);
  expect((await ok("land", "upper")).includes).toEqual(["lower"]);
  expect([main(), everHad("debug.txt")]).toEqual([["lower.txt", "upper.txt"], false]);
});

test("a restack that conflicts can be aborted or resolved, and the old parent stays out of the history", async () => {
  const { world, ok, json, amend, lower, upper, main, onMain, everHad } = await stack("merge");
  const head = world.commit(upper.path, { "lower.txt": "upper's\n" });
  amend(lower, { "lower.txt": "amended\n", "debug.txt": null });
  expect(await json("update", "upper")).toMatchObject({ exit: 3, data: { paths: ["lower.txt"] } });
  expect(world.git(upper.path, "show", ":2:lower.txt")).toBe("upper's");
  world.git(upper.path, "merge", "--abort");
  expect([world.git(upper.path, "rev-parse", "HEAD"), world.git(upper.path, "status", "-s")]).toEqual([head, ""]);
  await json("update", "upper");
  world.commit(upper.path, { "lower.txt": "both\n" });
  expect((await ok("diff", "upper")).paths).toEqual(["lower.txt", "upper.txt"]);
  expect((await ok("land", "upper")).includes).toEqual(["lower"]);
  expect([main(), onMain("show", "main:lower.txt")]).toEqual([["lower.txt", "upper.txt"], "both"]);
  expect(everHad("debug.txt")).toBe(false);
});

test.each(["withdrawn", "failed"])("the upper item does not land when the lower has %s", async (ending) => {
  const { ok, json, queue, main, follow } = await stack("merge", ending === "failed" ? { bad: "" } : undefined);
  await ok("pause");
  const [lower, upper] = [await queue("lower"), await queue("upper")];
  if (ending === "withdrawn") await ok("withdraw", lower);
  await ok("resume");
  const { exit, data } = await json("wait", upper);
  expect([exit, data.failure.code, main()]).toEqual([1, "parent_not_landed", []]);
  expect(data.failure.summary).toContain('"lower"');
  expect((await json("land", "upper")).error.code).toBe("parent_not_landed");
  await follow(data.failure, /--unstack/);
  expect((await ok("list")).workspaces[1]).toMatchObject({ parent: null, ahead: 1 });
  await ok("land", "upper");
  expect(main()).toEqual(["upper.txt"]);
});

test("queued work follows a parent that is amended and submitted after it", async () => {
  const { ok, queue, amend, lower, main, everHad } = await stack("merge");
  await ok("pause");
  const upper = await queue("upper");
  amend(lower, { "debug.txt": null });
  await queue("lower");
  await ok("resume");
  expect((await ok("wait", upper)).includes).toEqual([]);
  expect([main(), everHad("debug.txt")]).toEqual([["lower.txt", "upper.txt"], false]);
});

test("a stack of three is restacked from the bottom, as the hint says", async () => {
  const { ok, json, work, amend, lower, main, follow } = await stack("squash");
  await work("top", { "top.txt": "top\n" }, "--from", "upper");
  amend(lower, { "debug.txt": null });
  const { error } = await json("land", "top");
  for (const item of [/upper/, /top/]) expect((await follow(error, item)).exit).toBe(0);
  expect((await ok("land", "top")).includes).toEqual(["upper", "lower"]);
  expect(main()).toEqual(["lower.txt", "top.txt", "upper.txt"]);
});

test("items that merged each other by hand are stacked too, and do not wait for each other for ever", async () => {
  const { world, ok, work, queue, main } = await styledRig("squash");
  const [a, b] = [await work("a", { "a.txt": "a\n" }), await work("b", { "b.txt": "b\n" })];
  world.git(a.path, "merge", "--no-edit", b.head);
  world.git(b.path, "merge", "--no-edit", a.head);
  await ok("pause");
  const ids = [await queue("a"), await queue("b")];
  await ok("resume");
  expect([(await ok("wait", ids[0])).includes, (await ok("wait", ids[1])).state]).toEqual([["b"], "landed"]);
  expect(main()).toEqual(["a.txt", "b.txt"]);
});

test("a parent that was given up does not land with the upper item", async () => {
  const { ok, json, follow, main } = await stack("merge");
  await ok("finish", "lower", "--force");
  const { error } = await json("land", "upper");
  expect(error).toMatchObject({ code: "parent_not_landed", message: expect.stringContaining('"lower"') });
  for (const step of [/^restore/, /^land/]) expect((await follow(error, step)).exit).toBe(0);
  await ok("land", "upper");
  expect(main()).toEqual(["debug.txt", "lower.txt", "upper.txt"]);
});

test("an item that was finished before the top of its stack began is still no part of that work", async () => {
  const { ok, json, work, amend, lower, main } = await stack("merge");
  amend(lower, { "debug.txt": null });
  await ok("finish", "lower", "--force");
  await work("top", { "top.txt": "top\n" }, "--from", "upper");
  expect((await json("land", "top")).error).toMatchObject({ message: expect.stringContaining('"lower"') });
  await ok("restore", "lower");
  await ok("land", "lower");
  await ok("finish", "lower");
  expect((await ok("land", "top")).includes).toEqual(["upper"]);
  expect(main()).toEqual(["lower.txt", "top.txt", "upper.txt"]);
});
