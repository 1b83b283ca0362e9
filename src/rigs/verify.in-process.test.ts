import { existsSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld } from "../../test/world.ts";
import { rigByName, updateRig } from "../store/repositories/rigs.ts";

async function setUp(files?) {
  const w = createWorld();
  const shop = await w.rig("shop", files);
  const problems = async () => {
    const { exit, data } = await w.json(w.root, "rig", "verify", "shop");
    expect(exit).toBe(data.ok ? 0 : 1);
    return data.problems;
  };
  const codes = async () => (await problems()).map(({ code }) => code);
  const sync = async () => (await w.json(w.root, "rig", "sync", "shop")).data.rigs[0];
  const read = (name) => readFileSync(join(shop.path, name), "utf8");
  return { w, shop, problems, codes, sync, read };
}

test("verify names each failure, and the repair that it prints works", async () => {
  const { w, shop, problems, codes } = await setUp();
  const breakages = {
    rig_bare: () => w.git(shop.path, "config", "core.bare", "true"),
    remote_mismatch: () => w.git(shop.path, "remote", "set-url", "origin", join(w.root, "fork.git")),
    wrong_branch: () => w.git(shop.path, "switch", "-q", "--detach"),
    head_moved: () => w.commit(shop.path, { a: "a" }),
    not_a_work_tree: () => w.git(shop.path, "config", "core.worktree", w.env.HOME),
    canonical_missing: () => rmSync(shop.canonical, { recursive: true }),
  };
  for (const [code, breakIt] of Object.entries(breakages)) {
    breakIt();
    const found = await problems();
    expect(found.map((problem) => problem.code)).toEqual([code]);
    for (const [, words] of found[0].repair.matchAll(/`git ([^`]+)`/g)) w.git(w.root, ...words.split(" "));
  }
  expect(await codes()).toEqual([]);
  w.write(shop.path, { stray: "x" });
  w.git(shop.path, "config", "remote.origin.pushurl", join(w.root, "fork.git"));
  expect(await codes()).toEqual(["remote_mismatch", "dirty"]);
  w.write(shop.path, { ".git/config": "[broken" });
  expect(await codes()).toEqual(["unreadable"]);
  rmSync(join(shop.path, ".git"), { recursive: true });
  expect(await codes()).toEqual(["not_a_repository"]);
  renameSync(shop.path, `${shop.path}-moved`);
  expect(await codes()).toEqual(["rig_missing"]);
  expect((await w.ok(w.root, "rig", "remove", "shop")).rigs).toEqual([]);
});

test("sync moves only a clean rig, overwrites no ignored file and runs none of the tree's code", async () => {
  const { w, shop, codes, sync, read } = await setUp({ ".gitignore": "local\n" });
  const ran = join(w.root, "ran");
  w.git(shop.path, "config", "filter.tree.smudge", `touch ${ran}; cat`);
  w.git(shop.path, "config", "branch.main.mergeOptions", "--squash");
  const tip = shop.push({ ".gitattributes": "local filter=tree\n", ".gitignore": "", local: "theirs" });
  w.write(shop.path, { stray: "x", local: "mine" });
  expect(await sync()).toMatchObject({ moved: false, reason: "it has uncommitted changes" });
  w.write(shop.path, { stray: null });
  expect(await sync()).toMatchObject({ moved: false, reason: expect.stringContaining("local") });
  expect(read("local")).toBe("mine");
  w.write(shop.path, { local: null });
  expect(await sync()).toMatchObject({ moved: true, head: tip });
  expect([read("local"), existsSync(ran)]).toEqual(["theirs", false]);

  shop.push({ b: "b" });
  w.git(shop.path, "config", "--unset", "branch.main.mergeOptions");
  w.git(shop.path, "pull", "-q", "--ff-only");
  expect(await codes()).toEqual(["head_moved"]);
  const later = shop.push({ c: "c" });
  expect(await sync()).toMatchObject({ moved: true, head: later });
  const own = w.commit(shop.path, { d: "d" });
  expect(await sync()).toMatchObject({ moved: false, head: later });
  expect(w.git(shop.path, "rev-parse", "HEAD")).toBe(own);
});

test("a fast-forward that was cut off is completed, but never over someone's edit", async () => {
  const { w, shop, codes, sync, read } = await setUp({ a: "old", b: "old", c: "old" });
  const cutOff = (text, written) => {
    const nextHead = shop.push({ a: text, b: text, c: text, [text]: "added" });
    w.git(shop.path, "fetch", "-q");
    updateRig(w.host(), rigByName(w.host(), "shop").id, { nextHead });
    w.write(shop.path, written);
    return nextHead;
  };
  const first = cutOff("first", { a: "first", b: "fi", c: null, first: "added" });
  expect(await codes()).toEqual([]);
  expect([read("b"), read("c"), w.git(shop.path, "rev-parse", "HEAD")]).toEqual(["first", "first", first]);
  const second = cutOff("second", {});
  w.git(shop.path, "merge", "-q", "--ff-only", second);
  expect(await sync()).toMatchObject({ head: second, reason: null });
  const third = cutOff("third", { ".git/index.lock": "" });
  expect(await sync()).toMatchObject({ head: third, moved: true });
  cutOff("fourth", { a: "fourth", b: "my own words" });
  expect(await sync()).toMatchObject({ head: third, moved: false });
  expect(read("b")).toBe("my own words");
});
