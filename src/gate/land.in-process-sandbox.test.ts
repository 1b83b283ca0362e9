import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { createWorld, policy } from "../../test/world.ts";

const NO_BAD = policy("if [ -e bad ]; then echo 'Error: the file bad is here'; exit 1; fi");

test("a landing is a merge of the tested tree, with trailers, and the rig follows", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const base = shop.tip();
  const work = await shop.work("fix\nSlipway-Passed: all", { "a.txt": "a\n" }, "--agent", "one");
  const landed = await world.ok(work.path, "land");
  expect(landed).toMatchObject({ state: "landed", head: work.head, commit: shop.tip(), generation: 1, failure: null });
  const show = (format) => world.git(shop.canonical, "log", "-1", `--format=${format}`, "main");
  expect(show("%P")).toBe(`${base} ${work.head}`);
  expect(show("%(trailers:key=Slipway-Tested-Tree,valueonly)")).toBe(show("%T"));
  expect(show("%(trailers:key=Slipway-Passed,valueonly)")).toBe("test");
  expect(show("%(trailers:key=Slipway-Executor,valueonly)")).toMatch(/^sandbox/);
  expect(readFileSync(join(shop.path, "a.txt"), "utf8")).toBe("a\n");
  expect((await world.ok(shop.path, "rig", "verify")).ok).toBe(true);
  expect(await world.ok(work.path, "land")).toEqual(landed);
  expect(await world.ok(shop.path, "wait", landed.id)).toEqual(landed);
});

test("a failure gives a card and a log, and leaves the target alone", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": NO_BAD });
  const base = shop.tip();
  const work = await shop.work("oops", { bad: "" });
  const { exit, data } = await world.json(work.path, "land");
  expect([exit, data.state, data.failure.check, shop.tip()]).toEqual([1, "failed", "test", base]);
  expect(data.failure.summary).toContain("the file bad is here");
  const card = await world.run(shop.path, ["wait", data.id]);
  expect(card.exit).toBe(1);
  expect(card.stdout).toMatch(
    /failed the check "test"[\s\S]*the file bad is here[\s\S]*next: .*slipway land oops --rig shop/,
  );
  expect((await world.run(shop.path, ["log", data.id])).stdout).toMatch(/the file bad is here[\s\S]*checkout \d/);
  expect((await world.run(shop.path, ["check", "oops"])).stderr).toContain(`cd ${work.path}`);
  const second = await world.ok(work.path, "land", "--no-wait");
  expect(second.id).not.toBe(data.id);
});

test("of submissions queued together only the culprit and the conflict are turned back", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": NO_BAD });
  await world.ok(shop.path, "pause");
  const changes = { one: { "README.md": "one\n" }, bad: { bad: "" }, two: { "README.md": "two\n" }, three: { c: "" } };
  const ids = [];
  for (const [item, files] of Object.entries(changes)) {
    ids.push((await world.ok((await shop.work(item, files)).path, "land", "--no-wait")).id);
  }
  expect(await world.ok(shop.path, "status")).toMatchObject({ paused: true, submissions: { length: 4 } });
  await world.ok(shop.path, "resume");
  const ends = await Promise.all(ids.map((id) => world.json(shop.path, "wait", id)));
  expect(ends.map(({ exit, data }) => [exit, data.state])).toEqual([
    [0, "landed"],
    [1, "failed"],
    [3, "conflict"],
    [0, "landed"],
  ]);
  expect(ends[2].data.failure).toMatchObject({ paths: ["README.md"], hint: expect.stringContaining("update two") });
});

test("work that conflicts only with a culprit ahead of it still lands", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": NO_BAD });
  await world.ok(shop.path, "pause");
  await world.ok((await shop.work("bad", { bad: "", "README.md": "bad\n" })).path, "land", "--no-wait");
  const { id } = await world.ok((await shop.work("good", { "README.md": "good\n" })).path, "land", "--no-wait");
  await world.ok(shop.path, "resume");
  expect((await world.ok(shop.path, "wait", id)).state).toBe("landed");
});

test("two changes that pass alone and fail together: the card names the landed one", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("! { [ -e left ] && [ -e right ]; }") });
  const right = await shop.work("right", { right: "" });
  for (const item of ["before", "left", "after"]) await world.ok((await shop.work(item, { [item]: "" })).path, "land");
  const { exit, data } = await world.json(right.path, "land");
  expect([exit, data.failure.code]).toEqual([1, "clash"]);
  expect(data.failure.summary).toMatch(/clashes with "left" \(submission 2/);
  expect(data.failure.summary).not.toMatch(/before|after"/);
});

test("land refuses a dirty or empty workspace; check sees the uncommitted edits and lands nothing", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": NO_BAD });
  const base = shop.tip();
  const { path } = await world.ok(shop.path, "start", "try");
  expect(await world.json(path, "land")).toMatchObject({ exit: 2, error: { code: "nothing_to_land" } });
  expect(await world.json(shop.path, "land")).toMatchObject({ exit: 2, error: { code: "no_workspace" } });
  world.write(path, { bad: "" });
  expect(await world.json(path, "land")).toMatchObject({ exit: 2, error: { code: "dirty_workspace" } });
  expect(await world.json(path, "check")).toMatchObject({
    exit: 1,
    data: { passed: false, failure: { check: "test" } },
  });
  expect(world.git(path, "status", "--porcelain")).toBe("?? bad");
  world.write(path, { bad: null, good: "" });
  await world.ok(shop.path, "pause");
  expect(await world.ok(path, "check")).toMatchObject({ passed: true, failure: null });
  expect([shop.tip(), (await world.ok(path, "status")).submissions]).toEqual([base, []]);
});

test("a client submits its HEAD, and its files stay as they are", async () => {
  const world = createWorld();
  const shop = await world.rig();
  const client = join(world.root, "client");
  world.git(world.root, "clone", "-q", shop.canonical, client);
  const head = world.commit(client, { mine: "" });
  world.write(client, { draft: "" });
  expect((await world.ok(client, "check")).passed).toBe(true);
  const { data, stderr } = await world.json(client, "land");
  expect([data.state, data.head]).toEqual(["landed", head]);
  expect(stderr).toContain("draft");
  expect([existsSync(join(shop.path, "mine")), existsSync(join(shop.path, "draft"))]).toEqual([true, false]);
  expect([world.git(client, "rev-parse", "HEAD"), world.git(client, "status", "--porcelain")]).toEqual([
    head,
    "?? draft",
  ]);
});

test("the pinned commit lands, whatever happens to its branch; a withdrawn one does not", async () => {
  const world = createWorld();
  const shop = await world.rig();
  await world.ok(shop.path, "pause");
  const [work, other] = [await shop.work("pinned", { reviewed: "" }), await shop.work("other", { other: "" })];
  const gone = await world.ok(other.path, "land", "--no-wait");
  const { id } = await world.ok(shop.path, "land", "--branch", work.branch, "--no-wait");
  expect((await world.ok(work.path, "land", "--no-wait")).id).toBe(id);
  world.git(work.path, "reset", "-q", "--hard", "HEAD~");
  world.commit(work.path, { unreviewed: "" });
  world.git(shop.path, "reflog", "expire", "--expire=now", "--all");
  world.git(shop.path, "gc", "-q", "--prune=now");
  expect((await world.ok(shop.path, "withdraw", gone.id)).state).toBe("withdrawn");
  await world.ok(shop.path, "resume");
  await world.ok(shop.path, "wait", id);
  expect(world.git(shop.canonical, "ls-tree", "--name-only", "main")).toBe("README.md\nreviewed\nslipway.toml");
  expect(await world.json(shop.path, "withdraw", id)).toMatchObject({ exit: 2, error: { code: "already_ended" } });
  expect((await world.json(shop.path, "wait", gone.id)).exit).toBe(1);
  expect((await world.json(shop.path, "wait", "x")).error.code).toBe("unknown_submission");
});

test("the target's merge attributes apply, and a dirty rig is left where it is", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy(), log: "start\n" });
  world.write(shop.path, { "README.md": "someone's edit\n" });
  const before = world.git(shop.path, "rev-parse", "HEAD");
  const work = await shop.work("mine", { log: "start\nmine\n" });
  shop.push({ ".gitattributes": "log merge=union\n", log: "start\ntheirs\n" });
  await world.ok(work.path, "land");
  expect(world.git(shop.canonical, "show", "main:log")).toBe("start\ntheirs\nmine");
  expect(world.git(shop.path, "rev-parse", "HEAD")).toBe(before);
});

test("squash keeps history linear, and the same workspace can land again", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("true", '[landing]\nstyle = "squash"\n') });
  const work = await shop.work("twice", { file: "one\n" });
  await world.ok(work.path, "land");
  world.commit(work.path, { file: "two\n" }, "Say two");
  await world.ok(work.path, "land");
  expect(world.git(shop.canonical, "log", "--format=%s", "main")).toBe("Say two\nChange file\nBegin");
  expect(world.git(shop.canonical, "show", "main:file")).toBe("two");
});

test("another target lands under its own policy, and counts no generation", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": NO_BAD });
  const main = shop.tip();
  shop.push({ "slipway.toml": policy() }, "release");
  const work = await shop.work("backport", { bad: "" }, "--into", "release");
  expect(await world.ok(work.path, "land")).toMatchObject({ commit: shop.tip("release"), generation: null });
  expect(shop.tip()).toBe(main);
  expect((await world.json(work.path, "land", "--into", "nowhere")).error.code).toBe("unknown_target");
});

test("Git LFS objects reach the canonical before their pointers", async () => {
  const world = createWorld();
  world.git(world.root, "lfs", "install", "--skip-repo");
  const attributes = "*.bin filter=lfs diff=lfs merge=lfs -text\n";
  const check = policy("[ ! -e big.bin ] || grep -q large big.bin");
  const shop = await world.rig("shop", { "slipway.toml": check, ".gitattributes": attributes });
  await world.ok((await shop.work("big", { "big.bin": "large\n" })).path, "land");
  world.git(world.root, "clone", "-q", `file://${shop.canonical}`, "fresh");
  expect(readFileSync(join(world.root, "fresh/big.bin"), "utf8")).toBe("large\n");
});
