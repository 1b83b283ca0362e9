// Stacks whose parts move apart: by hand, in a client, or towards another branch.
import { describe, expect, test } from "vitest";
import { styledRig } from "../../../test/own-work.ts";

const LOWER = { "lower.txt": "lower\n", "debug.txt": "debug\n" };
const UPPER = { "upper.txt": "upper\n" };

describe.each(["merge", "squash"])("style %s", (style) => {
  test("commits that update fast-forwarded to stay the parent's", async () => {
    const { work, ok, commit, amend, main } = await styledRig(style);
    const lower = await work("lower", { "lower.txt": "l\n" });
    const upper = await ok("start", "upper", "--from", "lower");
    commit(lower, { "debug.txt": "d\n", "two.txt": "2\n" });
    await ok("update", "upper");
    commit(upper, UPPER);
    amend(lower, { "debug.txt": null });
    await ok("land", "lower");
    await ok("land", "upper");
    expect(main()).toEqual(["lower.txt", "two.txt", "upper.txt"]);
  });

  test("a merge of the target by hand does not bring back what the parent deleted", async () => {
    const { work, ok, commit, git, main } = await styledRig(style);
    const lower = await work("lower", LOWER);
    const upper = await work("upper", UPPER, "--from", "lower");
    commit(lower, { "debug.txt": null });
    await ok("land", "lower");
    git(upper, "merge", "--no-edit", "origin/main");
    await ok("land", "upper");
    expect(main()).toEqual(["lower.txt", "upper.txt"]);
  });

  test("nor does a merge of the amended parent", async () => {
    const { work, ok, amend, git, main } = await styledRig(style);
    const lower = await work("lower", LOWER);
    const upper = await work("upper", UPPER, "--from", "lower");
    amend(lower, { "debug.txt": null });
    git(upper, "merge", "--no-edit", lower.branch);
    await ok("land", "lower");
    await ok("land", "upper");
    expect(main()).toEqual(["lower.txt", "upper.txt"]);
  });

  test("two children on two versions of one parent do not land a mix", async () => {
    const { work, ok, json, amend, queue, main } = await styledRig(style);
    const lower = await work("lower", LOWER);
    await work("one", { "one.txt": "1\n" }, "--from", "lower");
    await ok("pause");
    const first = await queue("one");
    amend(lower, { "debug.txt": null });
    await work("two", { "two.txt": "2\n" }, "--from", "lower");
    const second = await queue("two");
    await ok("resume");
    await Promise.all([json("wait", first), json("wait", second)]);
    await json("land", "lower");
    expect(main()).toContain("lower.txt");
    expect(main()).not.toContain("debug.txt");
  });
});

test("an empty child that was restacked still has its parent", async () => {
  const { work, ok, json, amend, commit, queue, main } = await styledRig("rebase");
  const lower = await work("lower", LOWER);
  const upper = await ok("start", "upper", "--from", "lower");
  amend(lower, { "debug.txt": null });
  await ok("update", "upper");
  commit(upper, UPPER);
  await ok("pause");
  await ok("withdraw", await queue("lower"));
  await ok("resume");
  expect((await json("land", "upper")).error.code).toBe("parent_not_landed");
  expect(main()).toEqual([]);
});

test("update says so when a restack drops a commit that the parent gave up", async () => {
  const { work, ok, json, commit, git } = await styledRig("merge");
  const whole = await work("whole", { "a.txt": "a\n" });
  const split = commit(whole, { "b.txt": "b\n" });
  await ok("start", "part", "--from", "whole");
  git(whole, "reset", "--hard", "HEAD~1");
  const { data, stderr } = await json("update", "part");
  expect(data.restacked).toBe(true);
  expect(stderr).toContain(split.slice(0, 7));
});

test("a client's branch on a rewritten one is turned back, with a rebase that works", async () => {
  const { client, ok, json, commit, amend, git, main } = await styledRig("merge");
  const clone = client("lower");
  await ok("pause");
  commit(clone, LOWER);
  await clone.land("--no-wait");
  git(clone, "checkout", "-qb", "upper");
  commit(clone, UPPER);
  const upper = await clone.land("--no-wait");
  git(clone, "checkout", "-q", "lower");
  amend(clone, { "debug.txt": null });
  const lower = await clone.land("--no-wait");
  await ok("resume");
  await ok("wait", lower.data.id);
  const { failure } = (await json("wait", upper.data.id)).data;
  expect(failure.code).toBe("parent_rewritten");
  git(clone, "checkout", "-q", "upper");
  git(clone, ...failure.hint.match(/`git (rebase [^`]+)`/)[1].split(" "));
  await clone.land();
  expect(main()).toEqual(["lower.txt", "upper.txt"]);
});

test("a client's amend replaces the open head also after the branch was renamed", async () => {
  const { client, ok, commit, amend, git, main } = await styledRig("merge");
  const clone = client("wip");
  await ok("pause");
  commit(clone, LOWER);
  await clone.land("--no-wait");
  git(clone, "branch", "-m", "feature");
  amend(clone, { "debug.txt": null });
  const { data } = await clone.land("--no-wait");
  await ok("resume");
  await ok("wait", data.id);
  expect(main()).toEqual(["lower.txt"]);
});

test("--into takes a stack whose parent has landed elsewhere and is finished", async () => {
  const { work, ok, onMain } = await styledRig("merge");
  onMain("branch", "release", "main");
  await work("lower", { "lower.txt": "l\n" });
  await work("upper", UPPER, "--from", "lower");
  await ok("land", "lower");
  await ok("finish", "lower");
  await ok("land", "upper");
  expect((await ok("land", "upper", "--into", "release")).state).toBe("landed");
});

test("a hint about --into keeps to that branch", async () => {
  const { work, ok, json, onMain, follow, main } = await styledRig("merge");
  onMain("branch", "release", "main");
  await work("lower", { "lower.txt": "l\n" });
  await work("upper", UPPER, "--from", "lower");
  await ok("pause");
  await ok("withdraw", (await ok("land", "lower", "--into", "release", "--no-wait")).id);
  await ok("resume");
  await follow((await json("land", "upper", "--into", "release")).error);
  await ok("land", "upper", "--into", "release");
  expect(main()).toEqual([]);
});

test("an amend of included work counts, though the target had renamed its file", async () => {
  const text = "one\ntwo\nthree\nfour\n";
  const { shop, work, ok, json, amend, onMain } = await styledRig("merge", { old: text });
  const lower = await work("lower", { old: `${text}five\n` });
  await work("upper", UPPER, "--from", "lower");
  shop.push({ old: null, new: text });
  await ok("land", "upper");
  amend(lower, { old: text });
  expect((await json("finish", "lower")).error.code).toBe("unlanded_work");
  await ok("land", "lower");
  expect(onMain("show", "main:new")).toBe(text.trim());
});

test("a child may delete a file that the target brought back after its parent's squash", async () => {
  const { shop, work, ok, commit, main } = await styledRig("squash", { back: "back\n" });
  const lower = await work("lower", { back: null, first: "1\n" });
  await ok("land", "lower");
  commit(lower, { second: "2\n" });
  const upper = await work("upper", UPPER, "--from", "lower");
  shop.push({ back: "back\n" });
  await ok("update", "upper");
  commit(upper, { back: null });
  await ok("land", "lower");
  await ok("land", "upper");
  expect(main()).toEqual(["first", "second", "upper.txt"]);
});
