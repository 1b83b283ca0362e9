// A forge has more readers than this machine has users.
import { linesOf, longestFirst, SHORTEST, secretsOf } from "../../checks/output/secrets.ts";
import { printable, withoutCredentials } from "../../host/values/text.ts";
import type { Binding } from "../../rigs/binding.ts";
import { recordedEnvironment } from "../../rigs/environment.ts";

export type Mask = (text: string) => string;

/** A card's lines are clipped, which can leave only the start of a value. */
function hideClipped(text: string, secret: string): string {
  return text.replace(/[^…]*…/g, (part) => {
    for (let length = Math.min(secret.length, part.length); length >= SHORTEST; length--)
      if (part.endsWith(`${secret.slice(0, length)}…`)) return `${part.slice(0, -length - 1)}***…`;
    return part;
  });
}

export function masking(secrets: readonly string[], folders: readonly string[]): Mask {
  const lines = longestFirst(linesOf(secrets).map(printable));
  const paths = longestFirst(folders);
  return (text) => {
    let masked = printable(text);
    for (const line of lines) masked = masked.replaceAll(line, "***");
    for (const line of lines) masked = hideClipped(masked, line);
    for (const path of paths) masked = masked.replaceAll(path, "<host>");
    return withoutCredentials(masked);
  };
}

export function maskOf({ host, rig }: Binding): Mask {
  const recorded = recordedEnvironment(host, rig);
  const { state, settings, userHome } = host.paths;
  const folders = [state, settings, userHome, rig.path, rig.client ?? "", ...Object.values(recorded.toolchains)];
  return masking(
    secretsOf(recorded),
    folders.filter((folder) => folder.startsWith("/")),
  );
}
