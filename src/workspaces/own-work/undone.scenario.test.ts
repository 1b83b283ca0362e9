import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { reaches } from "../../../test/gates.ts";
import { STYLES, styledRig } from "../../../test/own-work.ts";

describe.each(STYLES)("in the style %s", (style) => {
  test("reverted work is not called landed, and lands again as the hint says", async () => {
    const { world, ok, json, work, revert, follow, main } = await styledRig(style);
    const item = await work("a", { "a.txt": "a\n" });
    world.commit(item.path, { "b.txt": "b\n" });
    revert((await ok("land", "a")).commit);
    const { exit, error } = await json("land", "a");
    expect([exit, error.code]).toEqual([2, "work_undone"]);
    const again = await follow(error, /--again/);
    expect([again.data.state, main()]).toEqual(["landed", ["a.txt", "b.txt"]]);
    expect((await ok("land", "a")).id).toBe(again.data.id);
  });

  test("more work on a reverted landing does not land as if that were there", async () => {
    const { world, ok, json, work, revert, follow, main, amend } = await styledRig(style);
    const [kept, dropped, amended] = [
      await work("kept", { k: "k\n" }),
      await work("dropped", { d: "d\n" }),
      await work("amended", { m: "m\n" }),
    ];
    const commits = [];
    for (const { item } of [kept, dropped, amended]) commits.push((await ok("land", item)).commit);
    await ok("update", "kept");
    for (const commit of commits) revert(commit);
    await ok("rig", "sync");
    world.commit(kept.path, { k: "mended\n" });
    expect((await follow((await json("land", "kept")).error, /--again/)).exit).toBe(0);
    world.commit(dropped.path, { next: "next\n" });
    await follow((await json("land", "dropped")).error, /^update/);
    await ok("land", "dropped");
    amend(amended, { fix: "fix\n" });
    await ok("land", "amended");
    expect(main()).toEqual(["fix", "k", "m", "next"]);
  });

  test("what a force push purged stays out of the files and the history", async () => {
    const { world, ok, shop, work, outside, main, everHad, filesIn } = await styledRig(style);
    shop.push({ "leaked.env": "secret\n", "kept.txt": "kept\n" });
    await work("a", { "a.txt": "a\n" });
    const updated = await work("b", { "b.txt": "b\n" });
    const client = join(world.root, "client");
    world.git(world.root, "clone", "-q", shop.canonical, client);
    world.commit(client, { "c.txt": "c\n" });
    outside((git) => {
      git("rm", "-q", "leaked.env");
      git("commit", "-q", "--amend", "--no-edit");
    });
    await ok("land", "a");
    await world.ok(client, "land");
    expect((await ok("diff", "b")).paths).toEqual(["b.txt"]);
    expect((await ok("update", "b")).restacked).toBe(true);
    expect(filesIn(updated)).toEqual(["a.txt", "b.txt", "c.txt", "kept.txt"]);
    await ok("land", "b");
    expect([main(), everHad("leaked.env")]).toEqual([filesIn(updated), false]);
  });
});

test("a purge that rewrites all history leaves an item's own landing, and its later work, to go on", async () => {
  const { world, ok, json, work, outside, main, everHad } = await styledRig("merge");
  const item = await work("a", { "a.txt": "a\n", "leaked.env": "secret\n" });
  await ok("land", "a");
  outside((git) => {
    git("checkout", "-q", "--orphan", "clean");
    git("rm", "-qf", "leaked.env");
    git("commit", "-q", "-m", "Begin anew");
  });
  await ok("start", "look");
  expect((await json("land", "a")).error.code).toBe("work_undone");
  world.commit(item.path, { "b.txt": "b\n" });
  const held = await json("land", "a");
  expect(held.data.failure.code).toBe("canonical_rewound");
  await ok("resume");
  await ok("wait", held.data.id);
  expect([main(), everHad("leaked.env")]).toEqual([["a.txt", "b.txt"], false]);
});

test("an amend of landed work still takes a file back after a force push rewrote that landing", async () => {
  const { world, ok, shop, work, outside, amend, main } = await styledRig("merge");
  const start = shop.tip();
  shop.push({ secret: "secret\n" });
  const item = await work("a", { "x.txt": "x\n", "y.txt": "y\n" });
  await ok("land", "a");
  amend(item, { "y.txt": null });
  outside((git) => {
    git("reset", "-q", "--soft", start);
    git("rm", "-qf", "secret");
    git("commit", "-q", "-m", "All but the secret");
  });
  const held = await ok("land", "a", "--no-wait");
  await reaches(world, shop, held.id, { state: "held" });
  await ok("resume");
  await ok("wait", held.id);
  expect(main()).toEqual(["x.txt"]);
});
