// The user's settings that change what ordinary programs do, and that hold no secret.
import { configValue, readConfig } from "../git/config.ts";
import { Git } from "../git/git.ts";
import type { Host } from "../host/host.ts";
import type { Variables } from "./network-settings.ts";

export interface Preferences {
  readonly timeZone?: string;
  readonly locale?: Variables;
  /** By their keys in git's config. Each value is one plain word. */
  readonly git?: Variables;
}

const LOCALE = /^(LANG|LC_(ALL|COLLATE|CTYPE|MESSAGES|MONETARY|NUMERIC|TIME))$/;
const GIT_KEYS = ["init.defaultbranch", "pull.ff", "pull.rebase", "push.autosetupremote", "push.default"];

function chosen(entries: (readonly [string, string | undefined])[], values: RegExp): Variables | undefined {
  const kept = entries.flatMap(([name, value = ""]) => (values.test(value) ? [[name, value] as const] : []));
  return kept.length > 0 ? Object.fromEntries(kept.sort()) : undefined;
}

/** `undefined` when the user has none. */
export async function readPreferences({ env }: Host): Promise<Preferences | undefined> {
  const config = await readConfig(new Git(env, { cwd: "/" }));
  const preferences = {
    timeZone: env.TZ || undefined,
    // Logs are read as UTF-8.
    locale: chosen(
      Object.entries(env).filter(([name, value]) => LOCALE.test(name) && `${name}=${value}` !== "LANG=C.UTF-8"),
      /\.utf-?8(@\w+)?$/i,
    ),
    git: chosen(
      GIT_KEYS.map((key) => [key, configValue(config, key)]),
      /^[\w./-]+$/,
    ),
  };
  return Object.values(preferences).some(Boolean) ? preferences : undefined;
}
