import { chromium } from "playwright-core";
import { expect, onTestFinished } from "vitest";
import { findChromium } from "../src/host/processes/find-chromium.ts";

const LOOPBACK_ONLY =
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost, EXCLUDE *.localhost";

/** A real Chromium on the dashboard. A script error or a breach of the page's CSP fails the test. */
export async function openDashboard(world, address, options = {}) {
  const browser = await chromium.launch({
    executablePath: findChromium(world.env.PATH),
    args: ["--disable-gpu", "--disable-quic", "--no-proxy-server", LOOPBACK_ONLY],
  });
  const context = await browser.newContext(options);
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
  return {
    page,
    textOf,
    button: named("button"),
    link: named("link"),
    panel: named("region"),
    field: named("textbox"),
  };
}
