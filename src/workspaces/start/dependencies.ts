// Whether a new workspace has what the toolchain step installs. Cargo and Go need nothing there: they fetch as they run.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { Policy } from "../../checks/policy/types.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { Workspace } from "../../store/repositories/workspaces.ts";
import { commandFor } from "../names.ts";

/** What an installer leaves in the root: any one of these names. */
export type Install = readonly string[];

const INSTALLERS: readonly { readonly command: RegExp; readonly leaves: Install }[] = [
  { command: /\b(npm|pnpm|yarn|bun) (install|ci|i)\b/, leaves: ["node_modules", ".pnp.cjs"] },
  { command: /\buv sync\b|\bvenv\b/, leaves: [".venv"] },
];

export const installsOf = ({ toolchain, caches }: Policy): Install[] =>
  INSTALLERS.filter(
    ({ command, leaves }) =>
      toolchain &&
      (command.test(toolchain.run) || caches.some(({ paths }) => paths.some((path) => leaves.includes(path)))),
  ).map(({ leaves }) => leaves);

/** What the caches gave a workspace. */
export interface Given {
  /** The paths at which a cache has nothing, as for a package without dependencies. */
  readonly empty: readonly string[];
  /** The paths whose cache was built from other key files. */
  readonly older: readonly string[];
}

export type Lack = "missing" | "older";

export function lackOf(folder: string, installs: readonly Install[], { empty, older }: Given): Lack | undefined {
  const needsNothing = (name: string): boolean => empty.includes(name) && !older.includes(name);
  const wanting = installs.filter((names) => !names.some(needsNothing));
  if (wanting.some((names) => !names.some((name) => existsSync(join(folder, name))))) return "missing";
  return wanting.flat().some((name) => older.includes(name)) ? "older" : undefined;
}

export function warnOfLack({ host }: Binding, { item }: Workspace, lack: Lack | undefined): void {
  if (!lack) return;
  const state =
    lack === "missing" ? "are not installed here" : "here were installed for another commit, and may be stale";
  host.warn(`The dependencies ${state}. ${commandFor("start", item, "--setup")} installs them.`);
}
