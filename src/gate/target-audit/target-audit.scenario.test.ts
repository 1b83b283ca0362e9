import { expect, test } from "vitest";
import { signals } from "../../../test/gates.ts";
import { check } from "../../../test/trials.ts";
import { createWorld, policy } from "../../../test/world.ts";
import { DAY } from "../../host/values/duration.ts";
import { targetAuditOf, updateTargetAudit } from "../../store/queue/target-audits.ts";
import { lastTrials } from "../../store/queue/trials.ts";
import { lastPassOf } from "../../store/queue/verdicts.ts";

const DAILY = '[landing]\naudit = "24h"\n';

const auditsOf = (world, rigId = 1) =>
  lastTrials(world.host(), rigId, 100).filter(({ purpose }) => purpose === "audit");

async function letADayPass(world, rig) {
  await expect.poll(() => targetAuditOf(world.host(), 1)?.everyMs).toBe(DAY);
  updateTargetAudit(world.host(), 1, { since: Date.now() - DAY, faultedAt: null });
  await world.ok(rig.path, "status");
}

test("an audit finds what a stale cache hid, and says so until the check passes anew", async () => {
  const world = createWorld();
  const cache = '[[checkout.cache]]\nkey = "README.md"\npaths = "out"\n';
  const checks =
    check("build", "mkdir -p out; test -e out/app || cp source out/app", { needs: [] }) +
    check("lint", "true", { needs: [] });
  const shop = await world.rig("shop", { "slipway.toml": checks + cache + DAILY, source: "" });
  const blog = await world.rig("blog");
  const status = async () => (await world.ok(shop.path, "status")).audit;
  const finding = async () =>
    (await world.json(world.root, "doctor")).data.checks.find(({ name }) => name === "audit shop");
  await world.ok((await shop.work("first", { notes: "" })).path, "land");
  await world.ok((await shop.work("breaks", { source: null })).path, "land");
  await expect.poll(status).toMatchObject({ lastAt: null, failure: null });
  expect(auditsOf(world)).toEqual([]);

  await letADayPass(world, shop);
  await expect.poll(status).toMatchObject({ failure: { checks: ["build"] } });
  expect((await world.run(shop.path, ["status"])).stdout).toMatch(/An audit of main .* failed "build".*\nRead .*\.log/);
  expect(await finding()).toMatchObject({ ok: false, hint: expect.stringContaining("slipway check --fresh") });
  expect(["build", "lint"].filter((step) => lastPassOf(world.host(), 1, "main", step))).toEqual(["lint"]);

  const { path } = await shop.work("next", { more: "" });
  const { data } = await world.json(path, "check");
  expect(data.failure.check).toBe("build");
  expect((await world.ok(path, "log", data.id)).trials[0].caches).toMatchObject([{ hit: "miss" }]);
  expect((await status()).failure).not.toBeNull();
  world.commit(path, { source: "" });
  await world.ok(path, "land");
  expect((await status()).failure).toBeNull();
  expect([auditsOf(world).length, auditsOf(world, 2), (await world.ok(blog.path, "status")).audit]).toEqual([
    1,
    [],
    null,
  ]);
});

test("an audit makes way for a submission, and a fault of the host fails none", async () => {
  const world = createWorld();
  const outside = signals(world, "[runs]\nmax = 1\n");
  const shop = await world.rig("shop", {
    "slipway.toml": policy(`test -e quick || ${outside.waitFor("never")}`, DAILY),
  });
  const { path } = await shop.work("quick", { quick: "" });
  await world.ok(path, "check");
  await letADayPass(world, shop);
  await expect.poll(() => auditsOf(world)).toMatchObject([{ step: "test" }]);
  await world.ok(path, "land");
  await expect
    .poll(() => auditsOf(world))
    .toMatchObject([{ outcome: "cancelled" }, { outcome: "passed", runs: [{ verdict: "passed" }] }]);
  await expect.poll(() => targetAuditOf(world.host(), 1).endedAt).not.toBeNull();

  // The policy names no image, so no step can start.
  world.settings('[runs]\nexecutor = "container"\n');
  await letADayPass(world, shop);
  await expect.poll(() => targetAuditOf(world.host(), 1).faultedAt).not.toBeNull();
  expect((await world.ok(shop.path, "status")).audit.failure).toBeNull();
  expect(lastPassOf(world.host(), 1, "main", "test")).toBeDefined();
});
