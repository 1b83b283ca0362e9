import { expect, test } from "vitest";
import { createWorld, policy } from "../../test/world.ts";

test("a policy change must pass the old policy and the new, and cannot delete it", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("[ ! -e bad ]") });
  const base = shop.tip();
  const land = async (item, files, ...flags) => world.json((await shop.work(item, files)).path, "land", ...flags);
  const refused = (code) => ({ exit: 1, data: { state: "failed", failure: { code } } });
  expect(await land("loosen", { "slipway.toml": policy(), bad: "" })).toMatchObject(refused("check_failed"));
  expect(await land("tighten", { "slipway.toml": policy("false") })).toMatchObject(refused("check_failed"));
  expect(await land("delete", { "slipway.toml": null }, "--adopt-policy")).toMatchObject(refused("policy_deleted"));
  const broken = await land("break", { "slipway.toml": "[[chek]]\n" });
  expect([broken.exit, broken.data.failure.check]).toEqual([1, "policy"]);
  expect(broken.data.failure.summary).toContain('did you mean "check"');
  expect(shop.tip()).toBe(base);
  expect((await world.ok(shop.path, "land", "loosen", "--adopt-policy")).state).toBe("landed");
  expect(world.git(shop.canonical, "log", "-1", "--format=%B")).toContain("Slipway-Policy: adopted");
});

test("a policy change ends its batch, and an adopted one judges nobody ahead of it", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("[ ! -e old ]") });
  await world.ok(shop.path, "pause");
  const queue = async (item, files, ...flags) =>
    (await world.ok((await shop.work(item, files)).path, "land", "--no-wait", ...flags)).id;
  const ids = [
    await queue("ahead", { old: "" }),
    await queue("change", { "slipway.toml": policy("[ ! -e new ]") }, "--adopt-policy"),
    await queue("behind", { new: "" }),
  ];
  await world.ok(shop.path, "resume");
  const ends = await Promise.all(ids.map((id) => world.json(shop.path, "wait", id)));
  expect(ends.map(({ data }) => data.state)).toEqual(["failed", "landed", "failed"]);
});

test("without a policy nothing lands, until one does under its own checks", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", {});
  const early = await shop.work("early", { a: "" });
  expect(await world.json(early.path, "land")).toMatchObject({ exit: 2, error: { code: "no_policy" } });
  const first = await shop.work("policy", { "slipway.toml": policy("false") });
  expect((await world.json(first.path, "land")).exit).toBe(1);
  world.commit(first.path, { "slipway.toml": policy() });
  await world.ok(first.path, "land");
  expect((await world.ok(early.path, "land")).generation).toBe(2);
});

test("a broken policy holds only its own rig, until a mended one is adopted", async () => {
  const world = createWorld();
  const [shop, blog] = [await world.rig("shop"), await world.rig("blog")];
  shop.push({ "slipway.toml": "not toml" });
  const held = await world.json((await shop.work("waits", { a: "" })).path, "land");
  expect(held).toMatchObject({ exit: 4, data: { state: "held", failure: { code: "target_policy_invalid" } } });
  expect((await world.ok((await blog.work("fine", { a: "" })).path, "land")).state).toBe("landed");
  expect((await world.json(blog.path, "withdraw", held.data.id)).error.code).toBe("unknown_submission");
  const mend = await shop.work("mend", { "slipway.toml": policy() });
  expect((await world.json(mend.path, "land")).exit).toBe(4);
  await world.ok(mend.path, "land", "--adopt-policy");
  expect((await world.ok(shop.path, "wait", held.data.id)).state).toBe("landed");
});
