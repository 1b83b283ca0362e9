// What is known of hooks without the settings' parser, which most commands never load.
import { logIgnored } from "../host/debug.ts";
import { readTypedText } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";

export const HOOK_EVENTS = [
  "landed",
  "failed",
  "conflict",
  "error",
  "held",
  "target_red",
  "change_ended",
  "workspace_started",
  "workspace_finishing",
] as const;
export type HookEventName = (typeof HOOK_EVENTS)[number];

export const isHookEvent = (name: string): name is HookEventName => HOOK_EVENTS.some((event) => event === name);

/** Also true of settings with a mistake in them, so that events wait until it is corrected. */
export function mayHaveHooks(host: Host): boolean {
  try {
    return /^[ \t["']*hook/im.test(readTypedText(host.paths.settings) ?? "");
  } catch (error) {
    logIgnored("unreadable settings are reported elsewhere", error);
    return false;
  }
}
