// The hooks that the settings have now.
import type { Host } from "../host/host.ts";
import { clip, digest, oneLine } from "../host/values/text.ts";
import { type HookEventName, mayHaveHooks } from "../settings/hook-events.ts";
import { loadSettings, type Settings } from "../settings/settings.ts";

export type Hook = Settings["hook"][number] & {
  /** Its place in the file, from 1. */
  readonly number: number;
  /** For messages. It has neither the URL nor the arguments, which may hold one. */
  readonly name: string;
  /** Stays the same when other hooks come and go, and gives no secret away. */
  readonly key: string;
};

export const withoutUrls = (text: string): string => text.replace(/https?:\/\/\S+/gi, "[URL]");

export const hooksIn = (settings: Settings): Hook[] =>
  settings.hook.map((hook, index) => ({
    ...hook,
    number: index + 1,
    name: `hook ${index + 1} (${hook.run ? oneLine(clip(withoutUrls(hook.run[0] ?? ""), 100)) : "a webhook"})`,
    key: digest([hook.on, hook.run, hook.url, hook.rig]).slice(0, 16),
  }));

/** Throws when the settings speak of hooks, and are not valid. */
export const loadHooks = async (host: Host): Promise<Hook[]> =>
  mayHaveHooks(host) ? hooksIn(await loadSettings(host)) : [];

export const wants = ({ on, rig }: Hook, event: HookEventName, rigName: string): boolean =>
  on.includes(event) && (rig === undefined || rig.toLowerCase() === rigName.toLowerCase());
