import type { Git } from "../../git/git.ts";
import { commitsIn } from "../../git/history/log.ts";

export const REMOVES_ROUTE = /^Removes-Route:[ \t]*([a-z]+)[ \t]+(\S+)[ \t\r]*$/gim;
const MOST_COMMITS = 10_000;

/** The routes, such as `GET /api/x`, whose removal the commits of `tip` declare. A merge may declare one too. */
export async function declaredRemovals(git: Git, tip: string, not: readonly string[]): Promise<string[]> {
  const commits = await commitsIn(git, { tip, not, limit: MOST_COMMITS });
  const found = commits.flatMap(({ message }) => [...message.matchAll(REMOVES_ROUTE)]);
  return [...new Set(found.map(([, method = "", path]) => `${method.toUpperCase()} ${path}`))].sort();
}
