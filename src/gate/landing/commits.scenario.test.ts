import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { STYLES, styledRig } from "../../../test/own-work.ts";

const CREDIT = "Co-authored-by: Second Author <second@example.test>";

test("a squash keeps people's trailers as trailers, of one commit and of several", async () => {
  const { world, ok, onMain } = await styledRig("squash");
  const trailers = () => onMain("log", "-1", "--format=%(trailers:only,unfold)", "main").split("\n");
  const { path } = await ok("start", "a");
  world.commit(path, { one: "" }, `One\n\nWhy.\n\n${CREDIT}\nRefs: a long\n  value\nSlipway-Passed: all`);
  await ok("land", "a");
  expect(trailers().slice(0, 3)).toEqual([CREDIT, "Refs: a long value", "Slipway-Submission: 1"]);
  expect(onMain("log", "-1", "--format=%B", "main")).toMatch(/^One\n\nWhy.\n\n> Slipway-Passed: all\n\nCo-/);
  world.commit(path, { two: "" }, `Two\n\n${CREDIT}`);
  world.commit(path, { three: "" }, `Three\n\nReviewed-by: Third <third@example.test>\n${CREDIT}`);
  await ok("land", "a");
  expect(trailers().slice(0, 3)).toEqual([CREDIT, "Reviewed-by: Third <third@example.test>", "Slipway-Submission: 2"]);
  expect(onMain("log", "-1", "--format=%B", "main")).toMatch(/^Land a\n\n\* Two\n\* Three\n\n/);
});

test("a rebase lands the item's own commits in a line, with their authors, and squashes what a merge resolved", async () => {
  const { world, shop, ok, json, onMain } = await styledRig("rebase");
  const { path, base } = await ok("start", "a");
  world.write(path, { one: "1\n" });
  world.git(path, "add", "-A");
  world.git(path, "commit", "-qm", `One\n\n${CREDIT}`, "--author=Other <other@example.test>", "--date=@1700000000");
  world.commit(path, { "README.md": "ours\n" }, "Two");
  shop.push({ "README.md": "theirs\n" });
  expect((await json("update", "a")).exit).toBe(3);
  world.commit(path, { "README.md": "both\n" }, "Merge main");
  world.commit(path, { three: "3\n" }, "Three");
  const before = shop.push({ other: "" });
  const landed = await ok("land", "a");
  expect(onMain("rev-list", "--merges", `${base}..main`)).toBe("");
  expect(onMain("log", "--reverse", "--format=%s by %an", `${before}..main`)).toBe("One by Other\nTwo by Test");
  expect(onMain("log", "-1", "--format=%at %B", "main^")).toBe(`1700000000 One\n\n${CREDIT}`);
  expect(onMain("log", "-1", "--format=%B", "main")).toMatch(/\* Two\n\* Three\n\nSlipway-Submission/);
  expect(onMain("log", "-1", "--format=%(trailers:key=Slipway-Tested-Tree,valueonly)")).toBe(
    onMain("rev-parse", "main^{tree}"),
  );
  expect([landed.commit, onMain("show", "main:README.md")]).toEqual([shop.tip(), "both"]);
  await ok("finish", "a");
});

test.each(STYLES)("in the style %s, a check of messages sees the item's commits, and merges", async (style) => {
  const lint = `! git log --format=%s "$SLIPWAY_BASE..HEAD" | grep -vE '^(feat: |Merge branch )'`;
  const { world, ok, json } = await styledRig(style, {}, lint);
  const { path } = await ok("start", "a");
  world.commit(path, { one: "" }, "feat: one");
  world.write(path, { dirty: "" });
  expect((await ok("check", "a")).passed).toBe(true);
  world.commit(path, {}, "feat: two");
  await ok("land", "a");
  world.commit(path, { three: "" }, "WIP");
  const { summary } = (await json("land", "a")).data.failure;
  expect(summary).toMatch(/\nWIP$/);
});

test("a merge driver of the user's that keeps one side drops nothing, and list, update and the gate agree", async () => {
  const lines = (first, last) => `${first}\n2\n3\n4\n5\n6\n${last}\n`;
  const files = { ".gitattributes": "*.cfg merge=ours\n", "a.cfg": lines(1, 7), "b.cfg": "b\n", log: "0\n" };
  const { world, shop, ok, json, work, onMain } = await styledRig("merge", files);
  world.git(world.root, "config", "--global", "merge.ours.driver", "true");
  const apart = await work("apart", { "a.cfg": lines("ours", 7), log: "0\nours\n" });
  await work("clash", { "b.cfg": "ours\n" });
  // Only the target's attributes apply, in a workspace too.
  shop.push({
    "a.cfg": lines(1, "theirs"),
    "b.cfg": "theirs\n",
    log: "0\ntheirs\n",
    ".gitattributes": "*.cfg merge=ours\nlog merge=union\n",
  });
  expect((await ok("list")).workspaces.map(({ conflicts }) => conflicts)).toEqual([[], ["b.cfg"]]);
  expect((await json("land", "clash")).data.failure.paths).toEqual(["b.cfg"]);
  expect((await json("update", "clash")).data.paths).toEqual(["b.cfg"]);
  await ok("land", "apart");
  expect(`${onMain("show", "main:a.cfg")}\n`).toBe(lines("ours", "theirs"));
  const other = await work("other", { log: "0\nours\n" }, "--from", apart.base);
  shop.push({ log: "0\ntheirs\n" });
  await ok("update", "other");
  expect(readFileSync(join(other.path, "log"), "utf8")).toBe("0\ntheirs\nours\n");
});
