// The `[[regenerate]]` rules in an update.
import { rebuiltOn } from "../../checks/regenerate/rules.ts";
import type { Git } from "../../git/git.ts";
import { type Conflict, type Merge, type Rebuilt, stalePaths } from "../../git/objects/merge.ts";
import { treeEntries } from "../../git/objects/trees.ts";
import type { Binding } from "../../rigs/binding.ts";

/** What the rules did in all the merges of one update. */
export interface Rebuilding {
  readonly regenerated: readonly string[];
  /** Why some files are in conflict though a rule names them. */
  readonly failure?: string;
}

export interface Rebuilder {
  /** Makes a merge into `onto`, and rebuilds its stale files. Where that fails, they are in conflict. */
  merge(onto: string, make: (rebuilt: Rebuilt) => Promise<Merge>): Promise<Merge>;
  /** `undefined` while no rule has run. */
  outcome(): Rebuilding | undefined;
}

export function rebuilder(binding: Binding, target: string, tip: string, signal?: AbortSignal): Rebuilder {
  let outcome: Rebuilding | undefined;
  return {
    outcome: () => outcome,
    async merge(onto, make) {
      const merge = await make(rebuiltOn(binding, tip));
      if (merge.kind === "conflict" || !merge.stale?.length) return merge;
      const { regenerate } = await import("../../checks/regenerate/regenerate.ts");
      const result = await regenerate({ binding, target, tip, onto, merge }, signal);
      const before = outcome?.regenerated ?? [];
      if (result.kind === "failed") {
        outcome = { regenerated: before, failure: result.summary };
        return { kind: "conflict", tree: merge.tree, paths: stalePaths(merge), stages: [] };
      }
      outcome = { regenerated: [...new Set([...before, ...result.paths])] };
      return { kind: "clean", tree: result.tree };
    },
  };
}

/** A merge with some more paths in conflict: files whose lines git could merge, and that a rule failed to rebuild. */
export async function withUnmerged(
  git: Git,
  merge: Merge,
  paths: readonly string[],
  sides: readonly [ours: string, theirs: string],
): Promise<Conflict> {
  const known = merge.kind === "conflict" ? merge : { paths: [] as string[], stages: [] };
  const more = paths.filter((path) => !known.paths.includes(path));
  const versions = await Promise.all(sides.map((side) => treeEntries(git, side, more)));
  const stages = versions.flatMap((files, side) =>
    files.map(({ mode, id, path }) => `${mode} ${id} ${side + 2}\t${path}`),
  );
  return { kind: "conflict", tree: merge.tree, paths: [...known.paths, ...more], stages: [...known.stages, ...stages] };
}
