import type { Browser } from "playwright-core";
import { explain, fault } from "../../../host/errors.ts";
import type { Environment } from "../../../host/host.ts";
import { findChromium, INSTALL_CHROMIUM } from "../../../host/processes/find-chromium.ts";
import { MINUTE } from "../../../host/values/duration.ts";
import { clip } from "../../../host/values/text.ts";

const FLAGS = [
  "--disable-gpu",
  "--disable-quic",
  "--no-proxy-server",
  // Under the open executor nothing else keeps Chromium off the network.
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

/** A Chromium that is absent or cannot start is the host's fault, never the app's. */
export async function launchChromium(env: Environment): Promise<Browser> {
  const executablePath = findChromium(env.PATH);
  if (!executablePath) throw fault("no_browser", "The browser check found no Chromium on PATH.", INSTALL_CHROMIUM);
  try {
    const { chromium } = await import("playwright-core");
    // Seatbelt lets no program register the service through which Chromium's processes find each other.
    const args = process.platform === "darwin" && env.SANDBOX_RUNTIME ? [...FLAGS, "--single-process"] : FLAGS;
    return await chromium.launch({ executablePath, args, env, timeout: MINUTE });
  } catch (error) {
    const { message } = explain(error);
    const reason = message.match(/(?<=\[err\] ).*/g)?.at(-1) ?? message.split("\n")[0] ?? "";
    throw fault("no_browser", `${executablePath} did not start: ${clip(reason, 400)}`, INSTALL_CHROMIUM);
  }
}
