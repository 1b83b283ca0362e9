// What a step's private home starts with, so that programs find there what they would in the user's.
import { existsSync, lstatSync, mkdirSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { makeFolder } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";
import type { RecordedEnvironment } from "../../rigs/environment.ts";
import { isWrittenFolder } from "./written-folders.ts";

export interface HomeSources {
  readonly userHome: string;
  readonly granted: readonly string[];
  readonly recorded: RecordedEnvironment;
}

const entryAt = (path: string) => lstatSync(path, { throwIfNoEntry: false });

/** The home may hold an earlier step's files, so no link in it is followed and nothing is replaced. */
function linkGrant(home: string, userHome: string, path: string): void {
  let at = home;
  for (const name of relative(userHome, path).split("/")) {
    const above = entryAt(at);
    if (!above) mkdirSync(at);
    else if (!above.isDirectory()) return;
    at = join(at, name);
  }
  if (!entryAt(at)) symlinkSync(path, at);
}

/** With an identity, so that a test can commit in a repository of its own. */
function gitConfig({ preferences }: RecordedEnvironment): string {
  const settings = { "user.name": "Slipway", "user.email": "slipway@localhost", ...preferences?.git };
  return Object.entries(settings)
    .map(([key, value]) => `[${key.replace(".", "]\n")} = ${value}\n`)
    .join("");
}

const foundIn = (userHome: string, granted: readonly string[]): string[] =>
  granted.filter((path) => isInside(path, userHome) && existsSync(path));

/** Programs look for their files below `HOME`, so what is granted in the user's home is linked from there. */
export function linkGrants(home: string, userHome: string, granted: readonly string[]): void {
  for (const path of foundIn(userHome, granted).sort((a, b) => a.length - b.length)) linkGrant(home, userHome, path);
}

/** What steps write to stays their own, whatever is granted: git's settings, and the folders of caches and stores. */
export function fillHome(home: string, { userHome, granted, recorded }: HomeSources): string {
  const config = join(makeFolder(home), ".gitconfig");
  if (!entryAt(config)) writeFileSync(config, gitConfig(recorded));
  const isWritten = (path: string): boolean =>
    isWrittenFolder(relative(userHome, path)) && statSync(path).isDirectory();
  const linked = foundIn(userHome, granted).filter((path) => !isWritten(path));
  linkGrants(home, userHome, linked);
  return home;
}
