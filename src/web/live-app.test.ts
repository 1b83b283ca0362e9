import { expect, test } from "vitest";
import { appSource, sampleApp } from "../../test/apps.ts";
import { scripted } from "../../test/changes.ts";
import { openDashboard } from "../../test/dashboard.ts";
import { serve } from "../../test/server.ts";
import { createWorld } from "../../test/world.ts";

test("a project goes from the create form to a live app, and back, with its data intact", async () => {
  const world = createWorld();
  const server = await serve(world);
  const { page, textOf, button, link, panel, field, inspect } = await openDashboard(
    world,
    `${server.url}/#token=${server.token}`,
  );
  const dialog = page.getByRole("dialog");
  async function land(item, files) {
    const { path } = await world.ok(world.root, "start", item, "--rig", "guest-book");
    world.commit(path, files);
    return world.json(path, "land");
  }

  await button("New project").click();
  await field("Name").fill("Guest book");
  await button("Create project").click();
  await textOf(panel("Releases")).toContain("Nothing released yet");
  const [app] = await Promise.all([page.context().waitForEvent("page"), link("Open app").click()]);
  await textOf(app.locator("body")).toContain("Nothing built yet. Tell Slipway what to make.");
  async function expectApp(heading, notes) {
    await app.reload();
    expect(await app.getByRole("heading").innerText()).toBe(heading);
    expect(await app.getByRole("listitem").allInnerTexts()).toEqual(notes);
  }

  // The first app goes live, without what the browser check typed into its form.
  expect(await land("first", sampleApp())).toMatchObject({ exit: 0, data: { generation: 1 } });
  await textOf(panel("Releases")).toContain("Generation 1 deployed");
  await expectApp("Guest book", []);
  await app.getByLabel("Note").fill("Lovely stay");
  await app.getByRole("button", { name: "Add" }).click();
  await textOf(app.getByRole("list")).toBe("Lovely stay");
  expect(await app.evaluate(() => localStorage.length + document.cookie.length)).toBe(0);
  await panel("Generations").scrollIntoViewIfNeeded();
  const screenshot = panel("Generations").getByRole("img").first();
  await expect.poll(() => screenshot.evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);

  // A dead link is turned back.
  const dead = await land("dead-link", { "src/app.ts": appSource({ links: '<a href="/prices">Prices</a>' }) });
  expect(dead).toMatchObject({ exit: 1, data: { state: "failed", failure: { check: "browser" } } });
  await link(`#${dead.data.id} dead-link`).first().click();
  async function expectScreenshot(within, missing) {
    await textOf(within).toMatch(new RegExp(`The check “browser”.*${missing}`));
    await within.scrollIntoViewIfNeeded();
    await expect.poll(() => within.getByRole("img").evaluate((image) => image.naturalWidth)).toBeGreaterThan(0);
    expect(await page.getByRole("main").innerText()).not.toContain("/evidence/");
  }
  await textOf(page.getByRole("log")).toContain("/prices");
  await expectScreenshot(page.getByRole("alert"), "/prices");
  await page.goBack();

  // So is an agent's.
  const tasks = { t1: `sed -i 's|<a href="/about">|<a href="/rooms">|' src/app.ts` };
  scripted(world, { tasks, more: "[changes]\nrepairs = 0" });
  await field("What should change?").fill("Link to the rooms");
  await button("Start change").click();
  await expectScreenshot(page.getByRole("alert"), "/rooms");
  await panel("t1: Step t1").getByText("The check “browser”").click();
  await expectScreenshot(panel("t1: Step t1").getByRole("group"), "/rooms");
  await inspect("browser-check-failed");
  await page.goBack();

  // A rollback that was chosen before the next landing is refused.
  expect((await land("rename", { "src/app.ts": appSource({ title: "Visitors" }) })).exit).toBe(0);
  await button("Roll back to generation 1").click();
  expect(await button("Roll back to generation 0").count()).toBe(0);
  await world.ok(world.root, "project", "rollback", "guest-book", "--to", "1");
  await button("Roll back").click();
  await textOf(dialog).toContain("Nothing was rolled back");
  await button("Close").click();
  await textOf(panel("Releases")).toContain("Generation 3 deployed");
  await expectApp("Guest book", ["Lovely stay"]);

  await button("Roll back to generation 2").click();
  await button("Roll back").click();
  await textOf(panel("Releases")).toContain("Generation 4 deployed");
  await expectApp("Visitors", ["Lovely stay"]);

  // The turned-back work has not landed, so archiving asks twice.
  await button("Archive").click();
  await dialog.getByRole("button", { name: "Archive" }).click();
  await textOf(dialog).toContain("dead-link");
  await button("Archive anyway").click();
  await button("Restore").waitFor();
  expect((await app.reload()).status()).toBe(410);
  await button("Restore").click();
  await link("Open app").waitFor();
  await expectApp("Visitors", ["Lovely stay"]);
}, 300_000);
