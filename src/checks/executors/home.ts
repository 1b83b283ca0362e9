// What a step's private home starts with, so that programs find there what they would in the user's.
import { existsSync, lstatSync, mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { makeFolder } from "../../host/files/files.ts";
import { isInside } from "../../host/paths.ts";
import type { RecordedEnvironment } from "../../rigs/environment.ts";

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

export function fillHome(home: string, { userHome, granted, recorded }: HomeSources): string {
  makeFolder(home);
  const inHome = granted.filter((path) => isInside(path, userHome) && existsSync(path));
  for (const path of inHome.toSorted((a, b) => a.length - b.length)) linkGrant(home, userHome, path);
  const config = join(home, ".gitconfig");
  if (!entryAt(config)) writeFileSync(config, gitConfig(recorded));
  return home;
}
