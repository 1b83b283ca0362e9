import { writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { makeFolder } from "../../../host/files/files.ts";
import { shellWord } from "../../../host/values/text.ts";

/** The agent's label, by which the dashboard knows to say that it is scripted. */
export const SCRIPTED_AGENT = "scripted-tour-agent";

/** Writes the scripted agent and model into `folder`, and gives the host settings that name them. */
export function installScript(folder: string, entry: string): string {
  function command(name: string): string {
    const path = join(makeFolder(folder), name);
    const words = [process.execPath, entry, "demo-script"].map(shellWord);
    writeFileSync(path, `#!/bin/sh\nexec ${words.join(" ")}\n`, { mode: 0o755 });
    return `command = ${JSON.stringify([path])}`;
  }
  const read = `read = ${JSON.stringify([process.execPath, dirname(entry)])}`;
  return `[agent]\n${command(SCRIPTED_AGENT)}\n${read}\n\n[model]\n${command("scripted-tour-model")}\n`;
}
