import { readTypedText } from "../host/files/files.ts";
import type { Host } from "../host/host.ts";
import type { Settings } from "./schema.ts";

export type { Settings };

/** Reads `config.toml` anew on every call, so an edit needs no restart. */
export async function loadSettings(host: Host): Promise<Settings> {
  const { parseSettings } = await import("./schema.ts");
  return parseSettings(host.paths.settings, readTypedText(host.paths.settings) ?? "");
}

export const signsLandings = async (host: Host): Promise<boolean> => (await loadSettings(host)).landing.sign;
