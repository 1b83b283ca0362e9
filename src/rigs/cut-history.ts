import { join } from "node:path";
import type { Git } from "../git/git.ts";
import { hasCutHistory } from "../git/remote/clones.ts";
import { fault, type SlipwayError } from "../host/errors.ts";
import { shellWord } from "../host/values/text.ts";
import type { Rig } from "../store/repositories/rigs.ts";
import { gitCommand } from "./clone.ts";

/** Worktrees share one history, so a `git fetch --depth` in any workspace makes good work look unrelated. */
export async function cutHistory({
  git,
  rig,
  remote,
}: {
  git: Git;
  rig: Rig;
  remote: string;
}): Promise<SlipwayError | undefined> {
  const refs = [`refs/heads/${rig.branch}`, `refs/remotes/${remote}/${rig.branch}`];
  if (!(await hasCutHistory(git, join(rig.path, ".git"), refs))) return undefined;
  return fault(
    "shallow_clone",
    `A fetch with \`--depth\` has made the rig ${rig.name} a shallow clone, and merges need the history.`,
    `Run ${gitCommand(rig.path, `fetch --unshallow ${shellWord(remote)}`)}.`,
  );
}
