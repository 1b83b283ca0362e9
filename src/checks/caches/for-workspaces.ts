import { MODE, treeEntries } from "../../git/objects/trees.ts";
import { isInside } from "../../host/paths.ts";
import type { Binding } from "../../rigs/binding.ts";
import type { CacheRule, Policy } from "../policy/types.ts";
import { foldersAbove } from "./cache-paths.ts";
import { keyRules } from "./keys.ts";
import { choicesFor } from "./plan.ts";
import { filesIn, type Held, holdCache, readableCaches } from "./shelf.ts";

export { copyCache } from "./copy.ts";

export interface WorkspaceCache {
  readonly rule: CacheRule;
  /** The key that the cache was saved under. */
  readonly key: string;
  readonly exact: boolean;
  /** Holds `paths`, as a checkout's root would. */
  readonly folder: string;
  readonly paths: string[];
  release(): void;
}

/** The paths that the tree has nothing at, and no file, link or submodule in the way of. */
async function freePaths({ git }: Binding, tree: string, paths: readonly string[]): Promise<string[]> {
  const entries = await treeEntries(git, tree, [...new Set(paths.flatMap((path) => [...foldersAbove(path), path]))]);
  const isTaken = (path: string): boolean =>
    entries.some((entry) => entry.path === path || (entry.mode !== MODE.folder && isInside(path, entry.path)));
  return paths.filter((path) => !isTaken(path));
}

/** The saved caches of the rules with `workspaces = true`, held against eviction until each is released. */
export async function workspaceCaches(
  binding: Binding,
  policy: Policy,
  target: string,
  tree: string,
): Promise<WorkspaceCache[]> {
  const rules = policy.caches.filter(({ workspaces }) => workspaces);
  const readable = readableCaches(binding, target);
  if (readable.length === 0) return [];
  const found: WorkspaceCache[] = [];
  const holds: Held[] = [];
  try {
    for (const keyed of await keyRules(binding.git, policy, rules, tree)) {
      let held: Held | undefined;
      for (const cache of choicesFor(readable, keyed)) held ??= holdCache(binding, cache);
      if (!held) continue;
      holds.push(held);
      const paths = await freePaths(binding, tree, held.paths);
      const exact = held.key === keyed.key && held.whole && paths.length === held.paths.length;
      found.push({
        rule: keyed.rule,
        key: held.key,
        exact,
        folder: filesIn(held.folder),
        paths,
        release: held.release,
      });
    }
    return found;
  } catch (error) {
    for (const held of holds) held.release();
    throw error;
  }
}
