// An item goes on after it has landed: it is reset, reverted, landed again, and merged with the target by hand.
import { describe, expect, test } from "vitest";
import { styledRig } from "../../../test/own-work.ts";

describe.each(["merge", "squash"])("style %s", (style) => {
  test("a reset to the first of two landed versions is not answered with the old landing", async () => {
    const { work, ok, json, amend, git, follow, main } = await styledRig(style);
    const item = await work("item", { "a.txt": "a\n", "b.txt": "b\n" });
    await ok("land", "item");
    amend(item, { "b.txt": null });
    await ok("land", "item");
    git(item, "reset", "--hard", item.head);
    const back = await json("land", "item");
    if (back.error) await follow(back.error, /--again/);
    expect(main()).toEqual(["a.txt", "b.txt"]);
  });

  test("after a revert and --again, later commits just land", async () => {
    const { work, ok, json, commit, revert, main } = await styledRig(style);
    const item = await work("item", { "f.txt": "1\n", "g.txt": "g\n" });
    await ok("land", "item");
    revert();
    commit(item, { "f.txt": "fixed\n" });
    expect((await json("land", "item")).exit).not.toBe(0);
    await ok("land", "item", "--again");
    commit(item, { "h.txt": "h\n" });
    await ok("land", "item");
    expect(main()).toEqual(["f.txt", "g.txt", "h.txt"]);
  });

  test("after a revert, an amended version lands, and so does the work after it", async () => {
    const { work, ok, amend, commit, revert, main } = await styledRig(style);
    const item = await work("item", { "f.txt": "1\n", "bug.txt": "g\n" });
    await ok("land", "item");
    revert();
    amend(item, { "bug.txt": null });
    await ok("land", "item");
    commit(item, { "h.txt": "h\n" });
    await ok("land", "item");
    expect(main()).toEqual(["f.txt", "h.txt"]);
  });

  test("one batch holds an amend of landed work and a commit that brings the file back", async () => {
    const { work, ok, amend, commit, queue, main } = await styledRig(style);
    const item = await work("item", { "a.txt": "a\n", "b.txt": "b\n" });
    await ok("land", "item");
    await ok("pause");
    amend(item, { "b.txt": null });
    await queue("item");
    commit(item, { "b.txt": "b\n", "c.txt": "c\n" });
    const id = await queue("item");
    await ok("resume");
    await ok("wait", id);
    expect(main()).toEqual(["a.txt", "b.txt", "c.txt"]);
  });

  test("a client goes on without its reverted work by merging the target", async () => {
    const { client, commit, git, revert, main } = await styledRig(style);
    const clone = client("feature");
    commit(clone, { "wrong.txt": "x\n" });
    await clone.land();
    revert();
    commit(clone, { "next.txt": "n\n" });
    expect((await clone.land()).exit).not.toBe(0);
    git(clone, "pull", "-q", "--no-rebase", "--no-edit", "origin", "main");
    await clone.land();
    expect(main()).toEqual(["next.txt"]);
  });

  test("--again brings back an included parent with its child, but no child with its parent", async () => {
    const { work, ok, revert, main } = await styledRig(style);
    await work("lower", { "lower.txt": "l\n" });
    await work("upper", { "upper.txt": "u\n" }, "--from", "lower");
    await ok("land", "upper");
    revert();
    await ok("land", "upper", "--again");
    expect(main()).toEqual(["lower.txt", "upper.txt"]);
    await ok("update", "lower");
    revert();
    await ok("land", "lower", "--again");
    expect(main()).toEqual(["lower.txt"]);
  });
});

test("a reset of a later commit leaves an amend of landed work an amend", async () => {
  const { work, ok, amend, commit, git, main } = await styledRig("merge");
  const item = await work("item", { "a.txt": "a\n", "debug.txt": "d\n" });
  await ok("land", "item");
  amend(item, { "debug.txt": null });
  commit(item, { "oops.txt": "o\n" });
  git(item, "reset", "--hard", "HEAD~");
  await ok("update", "item");
  await ok("land", "item");
  expect(main()).toEqual(["a.txt"]);
});

test("--again after a rewind past two landings brings back both", async () => {
  const { shop, work, ok, json, commit, outside, main } = await styledRig("squash");
  const start = shop.tip();
  const item = await work("item", { "a.txt": "1\n" });
  await ok("land", "item");
  commit(item, { "b.txt": "2\n" });
  await ok("land", "item");
  outside((git) => git("reset", "--hard", start));
  const held = await json("land", "item");
  await ok("resume");
  await json("wait", held.data.id);
  await ok("land", "item", "--again");
  expect(main()).toEqual(["a.txt", "b.txt"]);
});

test("an amended child lands with its parent after both were reverted", async () => {
  const { shop, work, ok, amend, outside, main } = await styledRig("rebase");
  const start = shop.tip();
  await work("lower", { "lower.txt": "l\n" });
  const upper = await work("upper", { "upper.txt": "u\n" }, "--from", "lower");
  await ok("land", "upper");
  outside((git) => git("revert", "--no-edit", `${start}..HEAD`));
  amend(upper, { "upper.txt": "fixed\n" });
  expect((await ok("land", "upper")).includes).toEqual(["lower"]);
  expect(main()).toEqual(["lower.txt", "upper.txt"]);
});

test("a merge of the target by hand does not bring back a squashed file that another item deleted", async () => {
  const { work, ok, commit, git, main } = await styledRig("squash");
  const item = await work("item", { "kept.txt": "k\n", "debug.txt": "d\n" });
  await ok("land", "item");
  await work("clean", { "debug.txt": null });
  await ok("land", "clean");
  commit(item, { "more.txt": "m\n" });
  git(item, "merge", "--no-edit", "origin/main");
  await ok("land", "item");
  expect(main()).toEqual(["kept.txt", "more.txt"]);
});

test("a purged commit stays out when only the client's copy of the target ever had it", async () => {
  const { shop, client, commit, git, outside, main } = await styledRig("merge");
  const start = shop.tip();
  shop.push({ "leaked.env": "secret\n" });
  const clone = client("feature");
  shop.push({ "leaked.env": "another\n" });
  git(clone, "pull", "-q", "--ff-only", "origin", "main");
  commit(clone, { "own.txt": "o\n" });
  outside((git) => git("reset", "--hard", start));
  await clone.land();
  expect(main()).toEqual(["own.txt"]);
});
