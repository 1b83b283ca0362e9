import { expect, test } from "vitest";
import { pasteAll } from "../../test/paste.ts";
import { createWorld, policy } from "../../test/world.ts";

test("a warning's command works in the home folder", async () => {
  const world = createWorld();
  const shop = await world.rig("shop", { "slipway.toml": policy("true") });
  const { path } = await shop.work("a", { "a.txt": "a\n" });
  await world.ok(path, "pause");
  await world.ok(path, "land", "--no-wait");
  const { stderr } = await world.run(shop.path, ["finish", "a", "--force"]);
  const [offer] = /Its submission stays in the queue\. `[^`]+`/.exec(stderr);
  expect(pasteAll(world, offer)).toMatchObject([{ status: 0, stdout: expect.stringContaining("paused") }]);
});
