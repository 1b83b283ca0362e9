import { join } from "node:path";
import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { findChromium } from "../src/host/processes/find-chromium.ts";
import { violationsOn } from "./accessibility.ts";

const LOOPBACK_ONLY =
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost";
const SCREENS = { desktop: { width: 1280, height: 860 }, phone: { width: 375, height: 740 } };

/** A real Chromium on the dashboard. A script error or a breach of the page's CSP fails the test. */
export async function openDashboard(world, address, options = {}) {
  const browser = await chromium.launch({
    executablePath: findChromium(world.env.PATH),
    args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", LOOPBACK_ONLY],
  });
  const context = await browser.newContext({ viewport: SCREENS.desktop, ...options });
  context.setDefaultTimeout(60_000);
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  page.on("console", (message) => message.text().includes("Content Security Policy") && errors.push(message.text()));
  onTestFinished(async () => {
    await browser.close();
    expect(errors).toEqual([]);
  });
  await page.goto(address);
  const named = (role) => (name) => page.getByRole(role, { name, exact: true });
  /** Polls the text of a locator, with its white space folded. */
  const textOf = (locator) => expect.poll(async () => (await locator.innerText()).replace(/\s+/g, " "));

  /**
   * The page as it is must be accessible, have enough contrast in both themes, and fit a phone.
   * With `SCREENSHOTS` set to a folder, it is also pictured there on each screen and in each theme.
   */
  async function inspect(title) {
    const [folder, before] = [process.env.SCREENSHOTS, page.viewportSize()];
    const setTheme = (theme) =>
      page.evaluate((value) => document.documentElement.setAttribute("data-theme", value), theme);
    for (const [screen, size] of Object.entries(SCREENS)) {
      await page.setViewportSize(size);
      await setTheme(screen === "desktop" ? "light" : "dark");
      const options = screen === "desktop" ? {} : { runOnly: ["color-contrast", "scrollable-region-focusable"] };
      expect.soft(await violationsOn(page, options), `${title} on a ${screen}`).toEqual([]);
      const overflow = await page.evaluate(() => document.documentElement.scrollWidth - innerWidth);
      expect.soft(overflow, `${title} on a ${screen}`).toBeLessThanOrEqual(0);
      for (const theme of folder ? ["light", "dark"] : []) {
        await setTheme(theme);
        await page.evaluate(() => document.querySelector(".toast button")?.click());
        const height = Math.min(2000, await page.evaluate(() => document.documentElement.scrollHeight));
        const clip = { x: 0, y: 0, width: size.width, height };
        await page.screenshot({ path: join(folder, `${title}-${screen}-${theme}.png`), fullPage: true, clip });
      }
    }
    await setTheme("system");
    await page.setViewportSize(before);
  }

  return {
    page,
    textOf,
    inspect,
    button: named("button"),
    link: named("link"),
    panel: named("region"),
    field: named("textbox"),
  };
}
