import { join } from "node:path";
import { firstParentsOutside, type Graph } from "../../git/history/graph.ts";
import { readReflog } from "../../git/history/reflog.ts";
import { readText } from "../../host/files/files.ts";
import type { Binding } from "../../rigs/binding.ts";

/**
 * Those of a graph's commits that were once the target's tip, by the reflog of a clone's copy of it. The graph holds
 * nothing that the target has now, so a force push has taken them off.
 */
export async function formerTipsIn(
  { git }: Binding,
  graph: Graph,
  tip: string,
  gitDir: string,
  ref: string,
): Promise<string[]> {
  if (graph.size === 0) return [];
  // The log grows with each landing, so the usual answer is found without parsing it.
  const log = readText(join(gitDir, "logs", ref)) ?? "";
  if (graph.size < 100 && !log.includes("forced-update") && ![...graph.keys()].some((id) => log.includes(id)))
    return [];
  const moves = readReflog(gitDir, ref);
  const forced = moves.filter(({ reason }) => reason.includes("forced-update")).map(({ from }) => from);
  // Work may have been cut from a commit that this clone never saw as the tip.
  const between = forced.length > 0 ? await firstParentsOutside(git, forced, tip) : [];
  return [...new Set([...moves.map(({ from }) => from), ...between])].filter((id) => graph.has(id));
}
