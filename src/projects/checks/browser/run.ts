// The browser check. It runs inside the executor, where there is no Host.
import { mkdtempSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Browser } from "playwright-core";
import { errorCode, explain } from "../../../host/errors.ts";
import { makeFolder } from "../../../host/files/files.ts";
import type { Environment } from "../../../host/host.ts";
import { printable } from "../../../host/values/text.ts";
import { launchWorkerd, type Workerd } from "../../app/workerd.ts";
import { launchChromium } from "./chromium.ts";
import { runFlow } from "./flow.ts";
import { LIMITS } from "./tab.ts";

export interface BrowserCheck {
  /** The folder with `worker.js` and `public/`. */
  readonly bundle: string;
  /** Where the screenshots go. */
  readonly evidence: string;
  readonly scratch: string;
  readonly env: Environment;
  readonly say: (line: string) => void;
}

/** Whether the app passed. Throws `no_browser` when Chromium is missing or cannot run. */
export async function runBrowserCheck(check: BrowserCheck): Promise<boolean> {
  const browser = await launchChromium(check.env);
  return checkBundle(browser, check).finally(() => browser.close());
}

/** Serves the bundle with data of its own, and takes it through the flow. */
export async function checkBundle(browser: Browser, check: BrowserCheck, limits = LIMITS): Promise<boolean> {
  const { bundle, evidence, scratch, say } = check;
  const sayAll = (text: string): void =>
    printable(text)
      .split("\n")
      .forEach((line) => void say(line));
  const own = mkdtempSync(join(makeFolder(scratch), "browser-"));
  let app: Workerd | undefined;
  try {
    app = await launchWorkerd({ bundle, data: join(own, "data"), scratch: join(own, "workerd"), listen: "loopback" });
    const passed = await runFlow(browser, { origin: `http://127.0.0.1:${app.port}`, evidence, say, limits });
    if (!passed && app.output()) sayAll(`The Worker's last output:\n${app.output()}`);
    return passed;
  } catch (error) {
    if (errorCode(error) !== "app_failed") throw error;
    sayAll(`FAIL ${explain(error).message}`);
    return false;
  } finally {
    await app?.stop();
    rmSync(own, { recursive: true, force: true });
  }
}
