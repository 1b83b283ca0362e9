import { expect, test } from "vitest";
import { reaches, signals } from "../../test/gates.ts";
import { createWorld, policy } from "../../test/world.ts";
import { openChecks } from "../store/queue/submissions.ts";

const GUARDED = policy("test ! -e broken", '[landing]\napproval = ["migrations/**"]\n');

async function shopWith(world, text, name = "shop") {
  const shop = await world.rig(name, { "slipway.toml": text, "migrations/0.sql": "0\n" });
  return { ...shop, ok: (...args) => world.ok(shop.path, ...args), json: (...args) => world.json(shop.path, ...args) };
}

test("high work takes the slot of another rig's run and of a check, which both run again", async () => {
  const world = createWorld();
  const outside = signals(world, "[runs]\nmax = 1\n");
  const text = policy(`if [ -e slow ]; then ${outside.waitFor("go")}; fi`);
  const [shop, other] = [await shopWith(world, text), await shopWith(world, text, "other")];
  await other.work("slow", { slow: "" });
  const slow = await other.ok("land", "slow", "--no-wait");
  await reaches(world, other, slow.id, { step: "test" });
  await shop.work("fix", { fix: "" });
  const fix = await shop.ok("land", "fix", "--no-wait");
  await reaches(world, shop, fix.id, { priority: "normal", waiting: { code: "slot" } });
  expect(await shop.ok("land", "fix", "--priority", "High")).toMatchObject({
    id: fix.id,
    state: "landed",
    priority: "high",
  });
  await reaches(world, other, slow.id, { step: "test" });

  await other.ok("withdraw", slow.id);
  const checking = other.ok("check", "slow");
  await expect.poll(() => openChecks(world.host())).toMatchObject([{ state: "testing" }]);
  await shop.work("second", { second: "" });
  expect((await shop.ok("land", "second", "--priority", "high")).state).toBe("landed");
  outside.raise("go");
  expect((await checking).passed).toBe(true);
  expect((await shop.json("land", "second", "--priority", "urgent")).error.hint).toContain("high, normal or low");
});

test("guarded work is checked, then held through a resume, and lands only as the head that was approved", async () => {
  const world = createWorld();
  const shop = await shopWith(world, GUARDED);
  const { path } = await shop.work("schema", { "migrations/0.sql": null, broken: "" });
  expect((await shop.json("land", "schema")).data.state).toBe("failed");
  world.commit(path, { broken: null });
  const first = await shop.json("land", "schema");
  const failure = { code: "needs_approval", paths: ["migrations/0.sql"] };
  expect(first).toMatchObject({ exit: 4, data: { state: "held", failure, waiting: { code: "needs_approval" } } });
  expect(first.data.checks).toMatchObject([{ name: "test", verdict: "passed" }]);

  await shop.work("plain", { plain: "" });
  expect((await shop.ok("land", "plain")).state).toBe("landed");
  expect((await shop.ok("resume")).released).toBe(0);
  expect((await shop.json("land", "schema")).data).toMatchObject({ id: first.data.id, state: "held" });

  await shop.ok("pause");
  await shop.ok("approve", first.data.id);
  world.commit(path, { "migrations/1.sql": "1\n", "slipway.toml": policy() });
  const second = await shop.ok("land", "schema", "--no-wait", "--adopt-policy");
  await shop.ok("resume");
  const landed = await shop.ok("wait", first.data.id);
  expect(landed.approval.by).toBe("Test <test@example.test>");
  expect(world.git(shop.path, "log", "-1", "--format=%B", landed.commit)).toContain("Slipway-Approved-By: Test <");
  expect((await shop.json("wait", second.id)).data.failure).toMatchObject({ ...failure, paths: ["migrations/1.sql"] });

  world.commit(path, { "migrations/1.sql": "2\n" });
  await shop.ok("land", "schema", "--no-wait");
  expect((await shop.json("approve", second.id)).error.code).toBe("already_ended");
  const { entries } = await shop.ok("audit-log");
  expect(entries.map(({ tool, outcome }) => `${tool} ${outcome}`).join()).toBe(
    "resume done,pause done,approve done,resume done,approve refused",
  );
});

test("work stacked on held work holds up no change of the policy, and lands after the approval", async () => {
  const world = createWorld();
  const text = policy("true", 'trace = true\n[landing]\napproval = ["*/migrations/**"]\n');
  const shop = await shopWith(world, text);
  await shop.work("lower", { "app/migrations/1.sql": "1\n", "*/decoy": "" });
  await shop.work("upper", { upper: "" }, "--from", "lower");
  const lower = (await shop.json("land", "lower")).data;
  const upper = (await shop.json("land", "upper")).data;
  expect([lower.failure.code, upper.failure.code]).toEqual(["needs_approval", "parent_held"]);
  await shop.work("policy", { "slipway.toml": `${text}# A remark.\n` });
  await shop.ok("land", "policy");
  await shop.ok("approve", lower.id);
  await reaches(world, shop, upper.id, { state: "landed", includes: [] });
});

test("a held head lands with the later one that is approved", async () => {
  const world = createWorld();
  const shop = await shopWith(world, GUARDED);
  await shop.ok("pause");
  const { path } = await shop.work("schema", { "migrations/1.sql": "1\n" });
  const first = await shop.ok("land", "schema", "--no-wait");
  world.commit(path, { more: "" });
  const second = await shop.ok("land", "schema", "--no-wait");
  await shop.ok("resume");
  for (const { id } of [first, second]) expect((await shop.json("wait", id)).data.state).toBe("held");
  await shop.ok("approve", second.id);
  await shop.ok("wait", second.id);
  expect((await shop.ok("wait", first.id)).state).toBe("landed");
});
