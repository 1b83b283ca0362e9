import { join } from "node:path";
import { ignore } from "../../host/debug.ts";
import { refusal } from "../../host/errors.ts";
import { scratchPath } from "../../host/files/scratch.ts";
import { deleteFolders } from "../../host/files/trash.ts";
import type { Host } from "../../host/host.ts";
import { fairClock, LATE, within } from "../../host/processes/fair-clock.ts";
import { formatDuration } from "../../host/values/duration.ts";
import { loadSettings } from "../../settings/settings.ts";
import { launchConfined } from "./confine.ts";
import { APP_LIMITS } from "./limits.ts";
import { statusOf } from "./status-of.ts";
import type { Workerd } from "./workerd.ts";

const PAGES = [
  { path: "/api/health", below: 400 },
  { path: "/", below: 500 },
];

async function firstFailure(workerd: Workerd): Promise<string | undefined> {
  for (const { path, below } of PAGES) {
    const answer = statusOf(workerd, "app.localhost", path).catch(ignore("the app gave no answer"));
    const status = await within(fairClock(workerd.pid), APP_LIMITS.startMs, answer);
    if (status === LATE) return `GET ${path} had no answer after ${formatDuration(APP_LIMITS.startMs)}`;
    if (status === undefined) return `the app crashed on GET ${path}`;
    if (status >= below) return `GET ${path} answered ${status}`;
  }
  return undefined;
}

/** Starts a bundle as the router would, but on throwaway data. Throws with the reason when it is unfit to serve. */
export async function smokeTest(host: Host, bundle: string): Promise<void> {
  const root = scratchPath(host.paths.scratch, "smoke");
  try {
    const folders = { bundle, data: join(root, "data"), scratch: join(root, "run") };
    const workerd = await launchConfined(host, await loadSettings(host), folders);
    const failure = await firstFailure(workerd).finally(workerd.stop);
    if (!failure) return;
    const message = `The smoke test failed: ${failure}.\n${workerd.output()}`.trim();
    throw refusal("app_failed", message, "Correct the app, and land the change.");
  } finally {
    await deleteFolders(host, [root]);
  }
}
