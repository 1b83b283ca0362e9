import { type Dirent, readdirSync } from "node:fs";
import { join } from "node:path";
import { logIgnored } from "../../host/debug.ts";

export interface Found {
  readonly path: string;
  readonly bare: boolean;
}

const GIT_FOLDERS = ["objects", "refs", "logs", "worktrees", "lfs"];

/** Every repository and Gas City at or below some real paths. Links are not followed, and no folder is read twice. */
export function findRepositories(folders: readonly string[]): {
  found: Found[];
  cities: string[];
  unreadable: string[];
} {
  const found: Found[] = [];
  const cities: string[] = [];
  const unreadable: string[] = [];
  const roots = new Set(folders);
  const pending = [...roots];
  for (let path = pending.pop(); path !== undefined; path = pending.pop()) {
    let entries: Dirent[];
    try {
      entries = readdirSync(path, { withFileTypes: true });
    } catch (error) {
      logIgnored("the audit reports the folder as unreadable", error);
      unreadable.push(path);
      continue;
    }
    const has = (name: string): boolean => entries.some((entry) => entry.name === name);
    const bare = !has(".git") && ["HEAD", "objects", "refs"].every(has);
    if (bare || has(".git")) found.push({ path, bare });
    if (has("city.toml") && has(".gc")) cities.push(path);
    for (const entry of entries) {
      if (!entry.isDirectory() || entry.name === ".git" || (bare && GIT_FOLDERS.includes(entry.name))) continue;
      const inner = join(path, entry.name);
      if (!roots.has(inner)) pending.push(inner);
    }
  }
  return {
    found: found.sort((a, b) => (a.path < b.path ? -1 : 1)),
    cities: cities.sort(),
    unreadable: unreadable.sort(),
  };
}
