import { existsSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { hook } from "../../../test/gates.ts";
import { STYLES, styledRig } from "../../../test/own-work.ts";

describe.each(STYLES)("in the style %s", (style) => {
  test("a rewritten head replaces the open one, and one that descends from it queues behind it", async () => {
    const { world, ok, work, amend, queue, main, everHad, json } = await styledRig(style);
    await ok("pause");
    const item = await work("a", { "a.txt": "a\n", "debug.txt": "x\n" });
    const first = await queue("a");
    amend(item, { "debug.txt": null });
    const second = await queue("a");
    world.commit(item.path, { "a.txt": null, "b.txt": "b\n" });
    const third = await queue("a");
    await ok("resume");
    expect(await json("wait", first)).toMatchObject({ exit: 1, data: { failure: { code: "replaced" } } });
    expect([(await ok("wait", second)).state, (await ok("wait", third)).state]).toEqual(["landed", "landed"]);
    expect([main(), everHad("debug.txt")]).toEqual([["b.txt"], false]);
  });

  test("an amend after the landing takes the dropped file off the target", async () => {
    const { ok, json, shop, work, amend, main } = await styledRig(style);
    const item = await work("a", { "a.txt": "one\n", "debug.txt": "x\n" });
    await ok("land", "a");
    shop.push({ "other.txt": "" });
    amend(item, { "a.txt": "two\n", "debug.txt": null });
    expect((await ok("list")).workspaces[0].conflicts).toEqual([]);
    expect((await ok("diff", "a")).paths).toEqual(["a.txt", "debug.txt"]);
    expect((await json("finish", "a")).error.code).toBe("unlanded_work");
    await ok("land", "a");
    expect(main()).toEqual(["a.txt", "other.txt"]);
    await ok("finish", "a");
  });

  test("after a reset it is unclear what is meant, and each way out works", async () => {
    const { world, ok, json, work, main, follow } = await styledRig(style);
    for (const [name, way] of [
      ["keep", /^update/],
      ["drop", /--again/],
    ]) {
      const item = await work(name, { [`${name}-old`]: name });
      await ok("land", name);
      world.git(item.path, "reset", "-q", "--hard", item.base);
      world.commit(item.path, { [`${name}-new`]: `new ${name} text` });
      const { error } = await json("land", name);
      expect(error.code).toBe("landed_differently");
      expect((await follow(error, way)).exit).toBe(0);
      await ok("land", name);
    }
    expect(main()).toEqual(["drop-new", "keep-new", "keep-old"]);
  });

  test("the deletion of a file that has just landed is work: update keeps it, finish and gc wait for it", async () => {
    const { world, ok, json, shop, work, main, filesIn } = await styledRig(style);
    world.settings('[workspaces]\nspares = 0\nidle = "0s"\n');
    const item = await work("a", { "a.txt": "a\n", "temp.txt": "t\n" });
    await ok("land", "a");
    world.commit(item.path, { "temp.txt": null });
    shop.push({ "other.txt": "" });
    for (const updates of [false, true]) {
      if (updates) expect((await ok("update", "a")).outcome).toBe("merged");
      expect((await json("finish", "a")).error.code).toBe("unlanded_work");
      expect((await ok("gc")).removed).toEqual([]);
      expect((await ok("diff", "a")).paths).toEqual(["temp.txt"]);
    }
    expect(filesIn(item)).toEqual(["a.txt", "other.txt"]);
    await ok("land", "a");
    expect(main()).toEqual(["a.txt", "other.txt"]);
    expect((await ok("gc")).removed).toEqual(["a"]);
  });
});

test("a head that is replaced while it is being pushed lands, and the new head then takes back what it dropped", async () => {
  const { world, ok, shop, work, amend, queue, main } = await styledRig("merge");
  const [reached, go] = ["reached", "go"].map((name) => join(world.root, name));
  hook(world, shop.canonical, "pre-receive", `touch ${reached}; while [ ! -e ${go} ]; do sleep 0.05; done`);
  const item = await work("a", { "a.txt": "a\n", "debug.txt": "x\n" });
  const first = await queue("a");
  await expect.poll(() => existsSync(reached)).toBe(true);
  amend(item, { "debug.txt": null });
  const second = await queue("a");
  world.write(world.root, { go: "" });
  expect([(await ok("wait", first)).state, (await ok("wait", second)).state]).toEqual(["landed", "landed"]);
  expect(main()).toEqual(["a.txt"]);
});

test("a client's amend replaces its own open head, and not that of another client on a branch of the same name", async () => {
  const { world, ok, shop, amend, main } = await styledRig("squash");
  await ok("pause");
  const [one, two] = ["one", "two"].map((name) => {
    world.git(world.root, "clone", "-q", shop.canonical, name);
    world.commit(join(world.root, name), { [name]: name, [`${name}.debug`]: "" });
    return { path: join(world.root, name) };
  });
  for (const { path } of [one, two]) await world.ok(path, "land", "--no-wait");
  amend(one, { "one.debug": null });
  const { id } = await world.ok(one.path, "land", "--no-wait");
  await ok("resume");
  await ok("wait", id);
  expect(main()).toEqual(["one", "two", "two.debug"]);
});

test("a deletion stays after someone squashed the earlier commits past the gate", async () => {
  const { world, ok, json, shop, work, main } = await styledRig("merge");
  const item = await work("a", { "a.txt": "a\n" });
  world.commit(item.path, { "temp.txt": "t\n" });
  shop.push({ "a.txt": "a\n", "temp.txt": "t\n" });
  world.commit(item.path, { "temp.txt": null });
  await ok("rig", "sync");
  expect((await json("finish", "a")).error.code).toBe("unlanded_work");
  await ok("land", "a");
  expect(main()).toEqual(["a.txt"]);
});
