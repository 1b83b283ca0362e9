import { isInside } from "../../host/paths.ts";
import { type Git, gitWords, LITERAL_PATHS } from "../git.ts";

/** Git compares every entry with every path, so past this many a walk of both trees is faster. */
const FEW = 40;

/** Few plain names, none of which takes the place of a folder, or of another in a different letter case. */
export function areFewAndPlain(paths: readonly string[]): boolean {
  if (paths.length > FEW || !paths.every((path) => /^[ -~]+$/.test(path))) return false;
  const names = paths.map((path) => path.toLowerCase());
  return names.every((name, index) => !names.some((other, at) => at !== index && isInside(name, other)));
}

/** Makes some paths as a commit has them, without the walk of the whole tree that `switchTree` costs. */
export async function switchPaths(git: Git, commit: string, paths: readonly string[]): Promise<void> {
  const args = ["checkout", "--quiet", "--no-overlay", commit, "--", ...paths];
  const result = await git.expect(args, [0], { env: LITERAL_PATHS });
  // Git skips a path that it will not write, and may still succeed.
  if (/^error:/m.test(result.stderr)) throw new Error(gitWords(result));
}
