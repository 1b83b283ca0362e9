import { installedPresets, savePreset } from "../../changes/agents/presets.ts";
import { PRESETS } from "../../settings/changes.ts";
import type { Context } from "../context.ts";

export const listPresets = ({ host }: Context) => {
  const installed = installedPresets(host);
  return PRESETS.map((name) => ({ name, installed: installed.includes(name) }));
};

/** Saves it as the agent, unless it is not installed. */
export function choosePreset({ host }: Context, { name }: { name: (typeof PRESETS)[number] }) {
  const saved = installedPresets(host).includes(name);
  if (saved) savePreset(host, name);
  return { saved };
}
