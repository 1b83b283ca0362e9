// Finding the same change under another commit's name.
import { type Git, LITERAL_PATHS } from "../git.ts";

/** How far back on the target a matching patch is looked for. */
export const PATCHES_COMPARED = 500;

/** The patch id of each commit. `from` is what it is compared with, by default its parent. White space counts. */
export async function patchIds(
  git: Git,
  changes: readonly { readonly id: string; readonly from?: string }[],
): Promise<Map<string, string>> {
  if (changes.length === 0) return new Map();
  const input = changes.map(({ id, from }) => (from ? `${id} ${from}\n` : `${id}\n`)).join("");
  const { bytes } = await git.expect(["diff-tree", "--stdin", "-p", "--full-index", "--no-renames"], [0], { input });
  const lines = await git.run(["patch-id", "--verbatim"], { input: bytes });
  return new Map([...lines.matchAll(/^(\w+) (\w+)$/gm)].map(([, patch = "", commit = ""]) => [commit, patch]));
}

/** The patch ids of the commits of `tip` that `not` lacks. With `paths`, of those that change one of them. */
export async function patchesIn(
  git: Git,
  tip: string,
  not: string,
  paths: readonly string[] = [],
): Promise<Set<string>> {
  const flags = ["--no-merges", "--full-history", `--max-count=${PATCHES_COMPARED}`];
  const listed = await git.run(["rev-list", ...flags, tip, `^${not}`, "--", ...paths], { env: LITERAL_PATHS });
  const commits = listed.match(/^\w+$/gm) ?? [];
  return new Set(
    (
      await patchIds(
        git,
        commits.map((id) => ({ id })),
      )
    ).values(),
  );
}

/** The paths that more than one of these commits changes. */
export async function pathsChangedTwice(git: Git, commits: readonly string[]): Promise<string[]> {
  const args = ["diff-tree", "--stdin", "-r", "-z", "--name-only", "--no-renames", "--no-commit-id"];
  const seen = new Set<string>();
  const paths = await git.records(args, { input: `${commits.join("\n")}\n` });
  return [...new Set(paths.filter((path) => seen.has(path) || !seen.add(path)))];
}
