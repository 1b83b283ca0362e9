import { expect, onTestFinished, test } from "vitest";
import { openDashboard } from "../../test/dashboard.ts";
import { signals } from "../../test/gates.ts";
import { giteaRig } from "../../test/gitea.ts";
import { serve } from "../../test/server.ts";
import { startTemporal } from "../../test/temporal-server.ts";
import { startWorker } from "../../test/temporal-worker.ts";
import { createWorld, policy } from "../../test/world.ts";

test("in Firefox, a rig on Gitea lands its work through a worker", async () => {
  const temporal = await startTemporal();
  onTestFinished(temporal.stop);
  const world = createWorld();
  const outside = signals(world);
  const shop = await giteaRig(world, { "slipway.toml": policy(`echo begun; ${outside.waitFor("go")}`) });
  shop.forgeSettings(`[workspaces]\nspares = 0\n[sandbox]\nread = ["${outside.path("")}"]
[runs]\nexecutor = "temporal"\n${temporal.settings()}`);
  await shop.work("greeting", { "hello.txt": "Hello\n" });
  const server = await serve(world);
  const address = `${server.url}/#token=${server.token}`;
  const { page, textOf, inspect, button, link, panel } = await openDashboard(world, address, { browser: "firefox" });
  const main = page.getByRole("main");

  await link("shop").first().click();
  await textOf(main).toMatch(/^shop no worker .* Run slipway worker/);
  const pushed = shop.push({ "notes.txt": "" });
  await startWorker(world, "one");
  await link("Workspaces").click();
  await button("Land greeting").click();
  await button("Submit").click();
  await link("Now").click();
  await textOf(main).toMatch(new RegExp(`main at ${pushed.slice(0, 7)} .* 1 worker`));
  await textOf(panel("Running")).toMatch(/#1 greeting testing .* Running test.*worker one/);
  await inspect("firefox");

  await panel("Running").getByRole("link", { name: "#1 greeting" }).click();
  await textOf(page.getByRole("log")).toContain("begun");
  await textOf(panel("Diff")).toContain("+Hello");
  outside.raise("go");
  await textOf(main).toMatch(/^#1 greeting landed/);
  await page.evaluate(() => history.back());
  await textOf(panel("Just ended")).toContain(`${shop.tip().slice(0, 7)} on main`);

  // With nothing in the queue, only the page's own asking can find this.
  const later = shop.push({ "more.txt": "" });
  await textOf(main).toContain(`main at ${later.slice(0, 7)}`);
});
