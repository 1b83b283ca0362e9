import { rmSync } from "node:fs";
import { scratchPath } from "../../host/files/scratch.ts";
import { markUnmerged } from "../checkout/merge-in.ts";
import type { Git } from "../git.ts";
import type { Conflict } from "./merge.ts";

/** The tree of a merge, with our version of each file that is in conflict. */
export async function resolvedAsOurs(git: Git, conflict: Conflict, scratch: string): Promise<string> {
  const index = scratchPath(scratch, "index");
  const options = { env: { GIT_INDEX_FILE: index }, config: { "core.splitIndex": "false" } };
  const stages = conflict.stages
    .filter((stage) => /^\d+ \w+ 2\t/.test(stage))
    .map((stage) => stage.replace(" 2\t", " 0\t"));
  try {
    await git.run(["read-tree", conflict.tree], options);
    await markUnmerged(git, { ...conflict, stages }, options);
    return await git.run(["write-tree"], options);
  } finally {
    rmSync(index, { force: true });
  }
}
