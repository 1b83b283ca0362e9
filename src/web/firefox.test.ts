import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { violationsOn } from "../../test/accessibility.ts";
import { openInFirefox } from "../../test/firefox.ts";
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
  const { page, textOf, click } = await openInFirefox(world, `${server.url}/#token=${server.token}`);
  const panel = (name) => `section[aria-label="${name}"]`;

  await click("nav a::-p-text(shop)");
  await textOf("main").toMatch(/^shop no worker .* Run slipway worker/);
  await startWorker(world, "one");
  await click("nav a::-p-text(Workspaces)");
  await click('[aria-label="Land greeting"]');
  await click("dialog [type=submit]");
  await textOf('[aria-label="Outcome"]').toContain("Submitted #1 greeting.");
  await click("nav a::-p-text(Now)");
  await textOf(panel("Running")).toMatch(/#1 greeting testing .*Running test.*worker one/);
  await textOf("main header").toContain("1 worker");
  expect(await violationsOn(page)).toEqual([]);
  if (process.env.SCREENSHOTS) await page.screenshot({ path: join(process.env.SCREENSHOTS, "firefox.png") });

  await click(`${panel("Running")} a.name`);
  await textOf("[role=log]").toContain("begun");
  await textOf(panel("Diff")).toContain("+Hello");
  outside.raise("go");
  await textOf("main").toMatch(/^#1 greeting landed/);
  await page.evaluate(() => history.back());
  await textOf(panel("Just ended")).toContain(`${shop.tip().slice(0, 7)} on main`);

  // With nothing in the queue, only the page's own asking can find this.
  const pushed = shop.push({ "notes.txt": "" });
  await textOf("main header").toContain(`main at ${pushed.slice(0, 7)}`);
});
