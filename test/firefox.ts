import puppeteer from "puppeteer-core";
import { expect, onTestFinished } from "vitest";
import { findOnPath } from "../scripts/programs.mjs";

/** The system's Firefox, over WebDriver BiDi. Playwright needs a patched or a newer one. A script error fails the test. */
export async function openInFirefox(world, address) {
  const executablePath = findOnPath("firefox-esr");
  if (!executablePath) throw new Error("Firefox is not installed. Run `node scripts/set-up.mjs test`.");
  const browser = await puppeteer.launch({
    browser: "firefox",
    executablePath,
    env: world.env,
    timeout: 120_000,
    defaultViewport: { width: 1280, height: 860 },
    extraPrefsFirefox: { "network.dns.disabled": true, "network.proxy.type": 0 },
  });
  const errors = [];
  onTestFinished(async () => {
    await browser.close();
    expect(errors).toEqual([]);
  });
  const [page] = await browser.pages();
  page.setDefaultTimeout(60_000);
  page.on("pageerror", (error) => errors.push(error.message));
  await page.goto(address);
  /** Polls the text of an element, with its white space folded. */
  const textOf = (selector) =>
    // biome-ignore lint/performance/useDomNodeTextContent: what a reader sees is what is tested
    expect.poll(() => page.$eval(selector, (element) => element.innerText.replace(/\s+/g, " ")));
  return { page, textOf, click: (selector) => page.locator(selector).click() };
}
