import { expect, test } from "vitest";
import { HOUR, MINUTE } from "../src/host/duration.ts";
import { shiftableClock } from "./clock.ts";
import { createWorld } from "./world.ts";

test("the shifted clock reaches a runner that is already at work", async () => {
  const world = createWorld();
  const clock = shiftableClock(world);
  const shop = await world.rig();
  await world.ok((await shop.work("a", { "a.txt": "a" })).path, "land");
  clock.shift(-HOUR);
  const { state, endedAt } = await world.ok((await shop.work("b", { "b.txt": "b" })).path, "land");
  expect(state).toBe("landed");
  expect(Date.now() - Date.parse(endedAt)).toBeGreaterThan(59 * MINUTE);
});
