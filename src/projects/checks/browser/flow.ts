// The one flow that every app goes through.

import type { Browser } from "playwright-core";
import { fault } from "../../../host/errors.ts";
import { makeFolder } from "../../../host/files/files.ts";
import { LATE, within } from "../../../host/processes/fair-clock.ts";
import { clip, oneLine, plural } from "../../../host/values/text.ts";
import { explore } from "./explore.ts";
import { type Limits, openTab, StepFailure, type Tab } from "./tab.ts";

interface Flow {
  readonly origin: string;
  readonly evidence: string;
  readonly say: (line: string) => void;
  readonly limits: Limits;
}

async function checkHome(tab: Tab, { textMs }: Limits): Promise<void> {
  const home = `${tab.origin}/`;
  await tab.step(home, "direct load", async () => {
    if (!(await tab.load(home))) throw new Error("it is a download or leads out of the app");
  });
  await tab.step(home, "looking for text", async () => {
    const text = tab.page.getByText(/\S/).filter({ visible: true }).first();
    if ((await within(tab.clock, textMs, text.waitFor())) === LATE) throw new Error("the home page shows no text");
    await tab.untilQuiet();
  });
  await tab.screenshot("1-home");
}

async function checkHealth(tab: Tab): Promise<void> {
  const url = `${tab.origin}/api/health`;
  await tab.step(url, "health request", async () => {
    const response = await tab.page.request.get(url, { maxRedirects: 0, timeout: 0 });
    if (!response.ok()) throw new Error(`GET /api/health answered ${response.status()}`);
  });
}

/** Lines for what passed start with a tick, which the failure card leaves out, so the failure is its first line. */
export async function runFlow(browser: Browser, flow: Flow): Promise<boolean> {
  const { origin, evidence, limits } = flow;
  const say = (line: string): void => flow.say(clip(oneLine(line), 500));
  const tab = await openTab(browser, origin, makeFolder(evidence), limits);
  try {
    await checkHome(tab, limits);
    say("✓ / shows text");
    await checkHealth(tab);
    say("✓ GET /api/health answers");
    const { pages, forms, notes } = await explore(tab, say);
    for (const note of notes) say(note);
    say(`Opened ${plural(pages, "page")} and submitted ${plural(forms, "form")}.`);
    return true;
  } catch (error) {
    if (!browser.isConnected())
      throw fault(
        "no_browser",
        "Chromium ended during the browser check.",
        "Check the machine's free memory, then try again.",
      );
    if (!(error instanceof StepFailure)) throw error;
    for (const line of `FAIL ${error.message}`.split("\n").slice(0, 12)) say(line);
    await tab.screenshot("failure");
    return false;
  } finally {
    await tab.page.context().close();
  }
}
