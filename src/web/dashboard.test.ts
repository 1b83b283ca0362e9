import { expect, test } from "vitest";
import { openDashboard } from "../../test/dashboard.ts";
import { serve } from "../../test/server.ts";
import { createWorld, policy } from "../../test/world.ts";

test("signing in, the create form by keyboard, the theme, and a server that goes away", async () => {
  const world = createWorld();
  const server = await serve(world);
  const { page, textOf, button, link, panel, field } = await openDashboard(world, server.url, { colorScheme: "dark" });
  const { keyboard } = page;
  const focused = (locator) => expect.poll(() => locator.evaluate((element) => element === document.activeElement));

  await page.goto(`${server.url}/#token=stale`);
  await textOf(page.getByRole("alert")).toContain("The token in that link is wrong.");
  await page.getByLabel("Token").fill("not-the-token");
  await keyboard.press("Enter");
  await textOf(page.getByRole("alert")).toMatch(/missing or wrong.*slipway serve/);
  await page.getByLabel("Token").fill(` ${server.url}/#token=${server.token} `);
  await keyboard.press("Enter");
  await textOf(panel("Rigs")).toContain("slipway init");
  await page.goto(`${server.url}/#token=stale`);
  await textOf(page.getByRole("status", { name: "Outcome" })).toMatch(/that link is wrong.*still signed in/);
  await button("Dismiss").click();
  await button("Sign out").click();
  await button("Sign in").waitFor();
  await page.goto(`${server.url}/#token=${server.token}`);
  await button("New project").press("Enter");
  expect(page.url()).toBe(`${server.url}/#/`);

  await focused(field("Name")).toBe(true);
  await keyboard.press("Escape");
  await focused(button("New project")).toBe(true);
  await keyboard.press("Enter");
  await field("Name").press("Enter");
  await expect.poll(() => field("Name").getAttribute("aria-invalid")).toBe("true");
  await keyboard.type("家計簿");
  await expect.poll(() => field("Slug").inputValue()).toMatch(/^app-\w+$/);
  expect(await page.getByRole("alert").count()).toBe(0);
  await field("Name").fill("<b>Café</b>");
  await expect.poll(() => field("Slug").inputValue()).toBe("b-cafe-b");
  await field("Slug").fill("Not a slug");
  await field("Name").press("Enter");
  await focused(field("Slug")).toBe(true);
  await field("Slug").fill("cafe");
  await expect.poll(() => page.getByRole("alert").count()).toBe(0);
  await keyboard.press("Enter");
  await button("Deploy app").press("Enter");
  await textOf(page.getByRole("main")).toMatch(/^<b>Café<\/b> .*Nothing to deploy/);

  const background = () => page.evaluate(() => getComputedStyle(document.body).backgroundColor);
  const dark = await background();
  await button("Switch between light and dark").click();
  await page.reload();
  expect(await background()).not.toBe(dark);

  const connection = page.getByRole("status", { name: "Connection" });
  await link("Overview").click();
  await textOf(connection).toBe("live");
  await server.stop();
  await textOf(connection).toBe("reconnecting");
  await world.rig("shop");
  await serve(world, { args: ["--port", server.port] });
  await textOf(panel("Rigs")).toContain("shop");
  await textOf(connection).toBe("live");
});

test("on a phone, a rig's queue, log, failure card and health follow the gate", async () => {
  const world = createWorld();
  const check =
    "printf '<i>\\033[1mbegun\\033[0m</i>\\342\\200\\256\\n'; if test -e slow; then sleep 600; fi; echo 'Error: sold out'; exit 1";
  const shop = await world.rig("shop", { "slipway.toml": policy(`test -e README.md && exit; ${check}`) });
  const server = await serve(world);
  const viewport = { width: 375, height: 700 };
  const { page, textOf, link, panel } = await openDashboard(world, `${server.url}/#token=${server.token}`, {
    viewport,
  });
  const overflow = () => page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
  const item = "a-long-name-".repeat(4).concat("end");

  await panel("Rigs").getByRole("link", { name: "shop" }).click();
  await textOf(panel("Workspaces")).toContain("slipway start <item> --rig shop");
  const slow = await shop.work(item, { slow: "", "README.md": null });
  const { id } = await world.ok(slow.path, "land", "--no-wait");
  await textOf(panel("Running")).toContain("Running test");
  await textOf(panel("Workspaces")).toContain(item);
  expect(await overflow()).toBe(0);
  await link(`#${id} ${item}`).first().click();
  await textOf(page.getByRole("log")).toContain("<i>begun</i>\\u202e");
  await world.json(shop.path, "withdraw", id);
  await textOf(page.getByRole("main")).toContain(`${item} withdrawn`);

  await page.goBack();
  const failed = await world.json((await shop.work("stock", { "README.md": null })).path, "land");
  await link(`#${failed.data.id} stock`).first().click();
  await textOf(page.getByRole("alert")).toMatch(/The check “test” failed.*Error: sold out.*slipway land/);
  await textOf(page.getByRole("log")).toContain("Error: sold out");
  await textOf(panel("Checks")).toMatch(/1 check ran, 0 reused test it .* failed/);
  expect(await overflow()).toBe(0);

  await page.goBack();
  const notes = await shop.work("notes", { notes: "" });
  const [checked, landed] = [await world.ok(notes.path, "check"), await world.ok(notes.path, "land")];
  await link(`#${landed.id} notes`).first().click();
  await panel("Checks").getByText("1 reused", { exact: true }).click();
  await textOf(panel("Checks")).toMatch(new RegExp(`test it passed for submission ${checked.id}, .* reused`));
  expect(await overflow()).toBe(0);

  world.git(shop.path, "remote", "remove", "origin");
  await page.goBack();
  await textOf(page.getByRole("main")).toContain("shop needs repair");
  await textOf(page.getByRole("alert").first()).toContain("remote");
});
