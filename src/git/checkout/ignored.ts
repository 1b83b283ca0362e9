import { type Git, joinRecords, LITERAL_PATHS, splitRecords } from "../git.ts";

/** The untracked files that the patterns in these files name. Nested repositories are left out. */
export async function untrackedMatching(git: Git, patternFiles: readonly string[]): Promise<string[]> {
  const patterns = patternFiles.map((file) => `--exclude-from=${file}`);
  const paths = await git.records(["ls-files", "-z", "--others", "--ignored", ...patterns]);
  return paths.filter((path) => !path.endsWith("/"));
}

/** Those of the paths that a checkout ignores. They need not exist. */
export async function ignoredAmong(git: Git, paths: readonly string[]): Promise<string[]> {
  if (paths.length === 0) return [];
  // With "./" in front, a name that starts with a colon is not read as pathspec magic.
  const input = joinRecords(paths.map((path) => `./${path}`));
  const { stdout } = await git.expect(["check-ignore", "-z", "--no-index", "--stdin"], [0, 1], { input });
  return splitRecords(stdout).map((path) => path.slice(2));
}

/** The untracked files, ignored or not, at or below these paths. */
export async function untrackedAmong(git: Git, paths: readonly string[]): Promise<string[]> {
  const found: string[] = [];
  for (let start = 0; start < paths.length; start += 500) {
    const args = ["ls-files", "-z", "--others", "--", ...paths.slice(start, start + 500)];
    found.push(...(await git.records(args, { env: LITERAL_PATHS })).slice(0, 1000));
  }
  return found;
}
