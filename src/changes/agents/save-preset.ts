import type { Host } from "../../host/host.ts";
import { lineEnding } from "../../rigs/agent-hosts/format.ts";
import { planFile, writeFile } from "../../rigs/agent-hosts/settings-file.ts";
import type { PresetName } from "../../settings/changes.ts";
import { parseSettings } from "../../settings/schema.ts";

/** Adds `[agent]` at the end of the settings, unless they have one by now. Every byte before it stays. */
export function savePreset(host: Host, preset: PresetName): void {
  const file = planFile(host.paths.settings, () => []);
  const { content } = file;
  if (parseSettings(file.path, content.replace(/^\uFEFF/, "")).agent) return;
  const eol = lineEnding(content);
  const gap = content === "" ? "" : eol.repeat(content.endsWith("\n") ? 1 : 2);
  writeFile({ ...file, content: `${content}${gap}[agent]${eol}preset = "${preset}"${eol}` }, 0o600);
}
