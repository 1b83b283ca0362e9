import { appendFileSync, renameSync, statSync } from "node:fs";
import { join } from "node:path";
import type { Host } from "../../host/host.ts";
import type { Project } from "../../store/apps/projects.ts";
import { projectFolder } from "../find.ts";
import { APP_LIMITS } from "./limits.ts";

export const appLogPath = (host: Host, project: Project): string => join(projectFolder(host, project), "app.log");

/** A full log replaces `app.log.1`. */
export function appendToLog(path: string, text: string): void {
  try {
    const size = statSync(path, { throwIfNoEntry: false })?.size ?? 0;
    if (size + Buffer.byteLength(text) > APP_LIMITS.logBytes) renameSync(path, `${path}.1`);
    appendFileSync(path, text, { mode: 0o600 });
  } catch {
    // A log that cannot be written must not take the app down.
  }
}

/** Slipway's own lines, among the app's. */
export const noteInLog = (path: string, note: string): void =>
  appendToLog(path, `[slipway ${new Date().toISOString()}] ${note}\n`);
