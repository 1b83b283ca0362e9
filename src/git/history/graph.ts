import { type Git, LITERAL_PATHS } from "../git.ts";

export interface GraphCommit {
  readonly id: string;
  readonly parents: readonly string[];
  readonly subject: string;
}

/** Some commits by id, children before their parents. */
export type Graph = ReadonlyMap<string, GraphCommit>;

type Commits = string | readonly string[];

/** The commits of a head, or of several, that `not` lacks. */
export async function readGraph(git: Git, head: Commits, not: Commits): Promise<Graph> {
  if (head === not) return new Map();
  const records = await git.records([
    "log",
    "-z",
    "--topo-order",
    "--format=%H %P%n%s",
    ...[head].flat(),
    ...[not].flat().map((id) => `^${id}`),
    "--",
  ]);
  return new Map(
    records.map((record) => {
      const [ids = "", subject = ""] = record.split("\n");
      const [id = "", ...parents] = ids.trim().split(" ");
      return [id, { id, parents, subject }];
    }),
  );
}

/** Those of a graph's commits that are one of `heads`, or an ancestor of one. */
export function reachable(graph: Graph, heads: Iterable<string>): Set<string> {
  const found = new Set([...heads].filter((id) => graph.has(id)));
  for (const id of found) for (const parent of graph.get(id)?.parents ?? []) if (graph.has(parent)) found.add(parent);
  return found;
}

/** The first parents of `tips` that `not` lacks. A tip that is no longer in the repository has none. */
export async function firstParentsOutside(git: Git, tips: readonly string[], not: string): Promise<string[]> {
  const input = `${[...tips, `^${not}`].join("\n")}\n`;
  return (await git.run(["rev-list", "--first-parent", "--ignore-missing", "--stdin"], { input })).split("\n");
}

/** Those first parents of `tip` that `not` lacks, and that change one of `paths`. */
export async function firstParentsChanging(
  git: Git,
  tip: string,
  not: string,
  paths: readonly string[],
): Promise<string[]> {
  return (await git.run(["rev-list", "--first-parent", tip, `^${not}`, "--", ...paths], { env: LITERAL_PATHS })).split(
    "\n",
  );
}
