import { expect, test } from "vitest";
import { STYLES, styledRig } from "../../../test/own-work.ts";
import * as schemas from "../../http/history-schemas.ts";
import { remoteContext } from "../../operations/context.ts";
import { submissionDiff } from "../../operations/gate/history.ts";
import { database } from "../../store/database/database.ts";

async function rigWithDiffs(style) {
  const rig = await styledRig(style);
  const diff = async (id) =>
    schemas.submissionDiff.parse(await submissionDiff(remoteContext(rig.world.host(), "shop"), { id }));
  /** Its files, then its commits' subjects. */
  async function outline(id) {
    const { paths, commits } = await diff(id);
    return [paths, commits.map(({ subject }) => subject)];
  }
  return { ...rig, diff, outline };
}

test.each(STYLES)("%s: a diff stays the submission's own work, whatever lands before or after", async (style) => {
  const { shop, ok, json, work, commit, amend, queue, diff, outline } = await rigWithDiffs(style);
  await ok("pause");
  const item = await work("item", { a: "one\n" });
  const first = await queue("item");
  commit(item, { b: "" });
  const second = await queue("item");
  await work("upper", { upper: "" }, "--from", "item");
  const upper = await queue("upper");
  const open = await diff(first);
  expect(open).toMatchObject({ commits: [{ commit: item.head, author: "Test" }], paths: ["a"], truncated: false });
  expect(open.patch).toContain("+one\n");
  expect(await outline(second)).toEqual([
    ["a", "b"],
    ["Change a", "Change b"],
  ]);
  expect(await outline(upper)).toEqual([["upper"], ["Change upper"]]);

  shop.push({ outside: "" });
  await ok("resume");
  await ok("wait", upper);
  expect(await diff(first)).toEqual(open);
  expect(await outline(second)).toEqual([["b"], ["Change b"]]);
  expect(await outline(upper)).toEqual([["upper"], ["Change upper"]]);

  amend(item, { amended: "" });
  expect((await diff((await ok("land", "item")).id)).paths).toEqual(["amended"]);

  commit(item, { bad: "", c: "" });
  const failed = (await json("land", "item")).data;
  commit(item, { bad: null });
  const mended = await ok("land", "item");
  expect([failed.state, ...(await outline(failed.id))]).toEqual(["failed", ["bad", "c"], ["Change bad, c"]]);
  expect(await outline(mended.id)).toEqual([["c"], ["Change bad, c", "Change bad"]]);
});

test("once git has dropped the commits, landed work is read from the target, and other work is said to be gone", async () => {
  const { world, shop, ok, work, queue, diff, outline } = await rigWithDiffs("squash");
  await work("lowest", { lowest: "" });
  await work("lower", { lower: "" }, "--from", "lowest");
  await work("upper", { upper: "" }, "--from", "lower");
  const { id } = await ok("land", "upper");
  const included = (await ok("status")).submissions.find(({ item }) => item === "lower").id;
  expect((await diff(id)).paths).toEqual(["lower", "lowest", "upper"]);
  expect(await outline(included)).toEqual([["lower"], ["Change lower"]]);

  await ok("pause");
  const files = Object.fromEntries(Array.from({ length: 3001 }, (_, index) => [`many/${index}`, ""]));
  await work("large", { big: "é\n".repeat(2_000_000), ...files });
  const withdrawn = await queue("large");
  await ok("withdraw", withdrawn);
  const large = await diff(withdrawn);
  expect(large).toMatchObject({ truncated: true, paths: { length: 3000 }, pathCount: 3002, commitCount: 1 });
  expect(Math.ceil(Buffer.byteLength(large.patch) / 1024)).toBe(1024);
  expect(large.patch).not.toContain("\uFFFD");
  // As a home of format 2 has it.
  database(world.host()).update("submissions", withdrawn, { lineage: {} });
  expect(await diff(withdrawn)).toEqual(large);

  await ok("stop");
  const git = (...args) => world.git(shop.path, ...args);
  // The places hold the last candidates, and so the heads.
  const [, ...worktrees] = git("worktree", "list", "--porcelain").match(/(?<=^worktree ).*/gm);
  for (const path of worktrees) git("worktree", "remove", "-ff", path);
  for (const ref of git("for-each-ref", "--format=%(refname)", "refs/slipway", "refs/heads/slipway").split("\n"))
    git("update-ref", "-d", ref);
  git("reflog", "expire", "--expire=now", "--all");
  git("prune");
  expect(await diff(id)).toMatchObject({ commits: [{ commit: shop.tip() }], paths: ["lower", "lowest", "upper"] });
  await expect(diff(withdrawn)).rejects.toMatchObject({ code: "commit_gone", hint: expect.stringMatching(/7 days/) });
  await expect(diff(included)).rejects.toMatchObject({ code: "commit_gone", hint: expect.stringContaining(`${id}`) });
});
