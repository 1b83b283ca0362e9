import type { Git } from "../git.ts";

export interface MarkedCommit {
  readonly commit: string;
  readonly tree: string;
  readonly parent: string;
  readonly time: number;
  /** By name, without the `Slipway-`. */
  readonly trailers: Readonly<Record<string, string>>;
}

/** The commits with Slipway's trailers among the first parents of `tip` that `not` lacks, oldest first. */
export async function markedCommits(git: Git, tip: string, not: readonly string[] = []): Promise<MarkedCommit[]> {
  const flags = [
    "-z",
    "--format=%H %T %ct %P%n%B",
    "--first-parent",
    "--reverse",
    "--ignore-missing",
    "--grep=^Slipway-",
  ];
  return (await git.records(["log", ...flags, tip, "--not", ...not, "--"])).map((record) => {
    const [commit = "", tree = "", seconds, parent = ""] = record.split(/\s/, 4);
    const pairs = [...record.matchAll(/^Slipway-([\w-]+): (.*)$/gm)].map(([, name, value]) => [name, value]);
    return { commit, tree, parent, time: Number(seconds) * 1000, trailers: Object.fromEntries(pairs) };
  });
}
