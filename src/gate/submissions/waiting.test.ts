import { expect, test } from "vitest";
import { createWorld, policy } from "../../../test/world.ts";
import { database } from "../../store/database/database.ts";
import { updateRunner } from "../../store/processes/runner.ts";

test("every answer says why an open submission waits", async () => {
  const world = createWorld();
  world.settings("[runs]\nmax = 1\n[workspaces]\nspares = 0\n");
  const shop = await world.rig("shop", { "slipway.toml": policy("sleep 600"), "price.txt": "1\n" });
  const ok = (...args) => world.ok(shop.path, ...args);
  const queue = (item) => ok("land", item, "--no-wait");
  const waiting = async ({ id }) => (await ok("status")).submissions.find((one) => one.id === id).waiting;
  await shop.work("first", { "price.txt": "2\n" });
  await shop.work("rival", { "price.txt": "3\n" });
  await shop.work("child", { "child.txt": "c\n" }, "--from", "rival");
  await shop.work("other", { "other.txt": "o\n" });

  await ok("pause");
  const first = await queue("first");
  expect(first.waiting.code).toBe("paused");
  await ok("resume");
  await expect.poll(() => waiting(first)).toBeNull();

  const [rival, child, other] = [await queue("rival"), await queue("child"), await queue("other")];
  await expect
    .poll(() => waiting(rival))
    .toMatchObject({ code: "conflict", submissions: [first.id], paths: ["price.txt"] });
  await expect.poll(() => waiting(child)).toMatchObject({ code: "parent", submissions: [rival.id] });
  await expect.poll(() => waiting(other)).toMatchObject({ code: "slot" });

  await ok("stop");
  expect((await waiting(other)).code).toBe("stopped");
  expect((await ok("withdraw", other.id)).waiting).toBeNull();

  // What a runner leaves that is killed during a pause.
  await ok("pause");
  database(world.host()).update("submissions", first.id, { state: "testing" });
  updateRunner(world.host(), { stoppedAt: null });
  await expect.poll(async () => (await ok("status")).submissions[0].state).toBe("queued");
});
