import { createInterface } from "node:readline";
import { choosePreset, listPresets } from "../../../operations/changes/presets.ts";
import { loadSettings } from "../../../settings/settings.ts";
import type { Invocation } from "../../command.ts";

/** Asks only in a terminal, and only when no agent is set. Nothing is chosen for the user, and no agent is run. */
export async function offerPresets(cli: Invocation<object>): Promise<void> {
  const { host, terminal } = cli;
  const [input, output] = [terminal.streams.stdin(), terminal.streams.stderr()];
  if (!input.isTTY || !output.isTTY || (await loadSettings(host)).agent) return;
  terminal.note(
    "No agent is set. Which one should do the work? It runs with your login, and uses your plan or credit.",
  );
  const presets = listPresets(cli);
  for (const [index, { name, installed }] of presets.entries())
    terminal.note(`  ${index + 1}  ${name}${installed ? "" : terminal.paint("dim", " (not installed)")}`);
  const lines = createInterface({ input, output, prompt: "Number or name, or Enter for none: " });
  try {
    lines.prompt();
    for await (const line of lines) {
      const word = line.trim().toLowerCase();
      if (word === "") return;
      const preset = presets.find(({ name }, index) => word === name || word === String(index + 1))?.name;
      if (preset && choosePreset(cli, { name: preset }).saved) return terminal.note(`Saved in ${host.paths.settings}.`);
      terminal.note(
        preset ? `${preset} is not on PATH. Install it and sign in, or pick another.` : "That is none of them.",
      );
      lines.prompt();
    }
    terminal.note("");
  } finally {
    lines.close();
  }
}
