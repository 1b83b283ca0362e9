// One tab on the app, driven in named steps. A step ends when the page has settled, or with a failure.

import { join } from "node:path";
import { setTimeout as pause } from "node:timers/promises";
import type { Browser, Locator, Page } from "playwright-core";
import { ignore } from "../../../host/debug.ts";
import { errorCode, explain } from "../../../host/errors.ts";
import { type FairClock, fairClock, LATE, within } from "../../../host/processes/fair-clock.ts";
import { formatDuration, MINUTE, SECOND } from "../../../host/values/duration.ts";
import { awaitsTimer, clickByScript, trackTimers, unfold } from "./in-page.ts";
import { type Traffic, watchTraffic } from "./traffic.ts";

/** On the fair clock. */
export interface Limits {
  readonly stepMs: number;
  readonly totalMs: number;
  /** How long the home page may stay without text. */
  readonly textMs: number;
  /** How long the machine may hold a step back before there is no verdict. */
  readonly lostMs?: number;
}

export const LIMITS: Limits = { stepMs: 30 * SECOND, totalMs: 4 * MINUTE, textMs: 10 * SECOND };
const LOOK_EVERY = 25;
const QUIET_LOOKS = 3;
/** A page that is still fetching after this long never goes idle. */
const RESTLESS = 10 * SECOND;

export class StepFailure extends Error {}

export interface Tab {
  readonly page: Page;
  readonly origin: string;
  readonly traffic: Traffic;
  readonly clock: FairClock;
  /** Throws a `StepFailure` that names the page and the step. */
  step<T>(url: string, name: string, action: () => Promise<T>): Promise<T>;
  untilQuiet(): Promise<void>;
  /** Loads as from the address bar. `false` when no page of the app came of it: a download, or another site. */
  load(url: string): Promise<boolean>;
  click(element: Locator): Promise<void>;
  screenshot(name: string): Promise<void>;
}

export async function openTab(browser: Browser, origin: string, evidence: string, limits: Limits): Promise<Tab> {
  const context = await browser.newContext({
    viewport: { width: 1280, height: 800 },
    locale: "en-US",
    acceptDownloads: false,
    reducedMotion: "reduce",
    // A service worker would answer in the app's place.
    serviceWorkers: "block",
    permissions: ["clipboard-read", "clipboard-write"],
  });
  // Playwright's limits go by the wall clock.
  context.setDefaultTimeout(0);
  // Chromium and workerd are this process's children.
  const clock = fairClock(process.pid);
  const traffic = watchTraffic(context, origin, clock);
  context.on("dialog", (dialog) =>
    dialog.accept(dialog.defaultValue() || "Sample text").catch(ignore("the dialog has gone")),
  );
  await context.route(
    (url) => url.origin !== origin,
    (route) => route.abort("aborted"),
  );
  await context.addInitScript(trackTimers);
  const page = await context.newPage();
  const deadline = clock() + limits.totalMs;
  let patience = RESTLESS;

  async function untilQuiet(): Promise<void> {
    const started = clock();
    for (let quiet = 0; quiet < QUIET_LOOKS && traffic.problems.length === 0; ) {
      await pause(LOOK_EVERY);
      // The question fails while one document replaces another.
      const isWaiting = await page.evaluate(awaitsTimer).catch(ignore("the page cannot be asked", true));
      quiet = isWaiting || traffic.isBusy() ? 0 : quiet + 1;
      if (clock() - started < patience) continue;
      patience = 2 * SECOND;
      break;
    }
    for (const popup of context.pages()) if (popup !== page) await popup.close();
    await page.locator("details:not([open])").evaluateAll(unfold).catch(ignore("the details cannot be unfolded"));
  }

  return {
    page,
    origin,
    traffic,
    clock,
    untilQuiet,
    async step(url, name, action) {
      const failure = (reason: string) => new StepFailure(`page ${url.slice(origin.length)}, ${name}: ${reason}`);
      if (clock() > deadline) throw failure(`the check used up its ${formatDuration(limits.totalMs)}`);
      const complaint = `the page did not respond within ${formatDuration(limits.stepMs)}`;
      const result = await within(clock, limits.stepMs, action(), limits.lostMs).catch((error: unknown) => {
        if (errorCode(error) === "machine_busy") throw error;
        throw failure(traffic.problems[0] ?? explain(error).message.split("\n")[0]?.replaceAll(origin, "") ?? "");
      });
      if (traffic.problems[0]) throw failure(traffic.problems[0]);
      if (result === LATE) throw failure(complaint);
      return result;
    },
    async load(url) {
      // Going to a fragment of the open document would load nothing.
      if (url.includes("#")) await page.goto("about:blank");
      // The traffic tells which failures to arrive are the app's.
      const arrived = await page
        .goto(url, { waitUntil: "domcontentloaded" })
        .then(() => true, ignore("a page did not load", false));
      await untilQuiet();
      return arrived && page.url().startsWith(`${origin}/`);
    },
    async click(element) {
      // A trial first, so that a slow click is never made twice. Keyboard users reach what is covered or off screen.
      const isReachable = await element
        .click({ trial: true, timeout: SECOND })
        .then(() => true, ignore("the element is clicked by script instead", false));
      await (isReachable ? element.click({ force: true }) : element.evaluate(clickByScript));
      await untilQuiet();
    },
    async screenshot(name) {
      // A tab that hangs gives no picture, and the verdict stands without one.
      const taking = page.screenshot({ path: join(evidence, `${name}.png`) });
      await within(clock, Math.min(limits.stepMs, 10 * SECOND), taking).catch(ignore("no screenshot"));
    },
  };
}
