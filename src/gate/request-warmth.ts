import type { Binding } from "../rigs/binding.ts";
import { latestTip } from "../rigs/canonical.ts";
import { refreshGrants } from "../rigs/environment.ts";
import { summonRunner } from "../runner-client/summon.ts";
import { insertSubmission, type Submission } from "../store/queue/submissions.ts";
import { fillSpares } from "../workspaces/spares/spares.ts";
import { type WaitOptions, waitFor } from "./submissions/wait.ts";

/** Has the runner ready places and caches, then fills the spare workspaces, which take a copy of those caches. */
export async function warm(binding: Binding, options: WaitOptions): Promise<{ request: Submission; spares: number }> {
  const { host, rig } = binding;
  await refreshGrants(host, rig);
  const { id } = insertSubmission(host, {
    rigId: rig.id,
    kind: "warm",
    target: rig.branch,
    item: "warm",
    head: await latestTip(binding, rig.branch),
    workspaceId: null,
    agent: null,
    adoptPolicy: false,
  });
  summonRunner(host);
  return { request: await waitFor(host, id, options), spares: await fillSpares(binding) };
}
