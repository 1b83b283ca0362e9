// What `[sandbox]` or `[agent]` in the host settings adds to a step's view.
import { resolve } from "node:path";
import { fault } from "../../host/errors.ts";
import type { Host } from "../../host/host.ts";
import { expandHome } from "../../host/paths.ts";
import type { RecordedEnvironment } from "../../rigs/environment.ts";
import type { Variables } from "../../rigs/network-settings.ts";
import type { Settings } from "../../settings/settings.ts";
import { isReserved } from "./mounts.ts";

/** Real values and absolute paths. */
export interface Grants {
  readonly read: readonly string[];
  readonly env: Variables;
}

export const absolutePaths = ({ paths }: Host, read: readonly string[]): string[] =>
  read.map((path) => resolve(expandHome(paths, path)));

export function grantedPaths(host: Host, table: "sandbox" | "agent", read: readonly string[]): string[] {
  const paths = absolutePaths(host, read);
  const reserved = paths.find(isReserved);
  if (reserved === undefined) return paths;
  throw fault(
    "bad_settings",
    `${host.paths.settings}: ${table}.read cannot grant ${reserved}, where the sandbox has files of its own.`,
    `Grant only the files or folders that ${table === "agent" ? "the agent needs" : "your checks need"}.`,
  );
}

/** A grant that was taken out of the settings ends at once, whatever is still recorded. */
export function withCurrentGrants(recorded: RecordedEnvironment, settings: Settings): RecordedEnvironment {
  const granted = Object.entries(recorded.granted).filter(([name]) => settings.sandbox.env.includes(name));
  return { ...recorded, granted: Object.fromEntries(granted) };
}
