import { refusal } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { refreshGrants } from "../../rigs/environment.ts";
import { summonRunner } from "../../runner-client/summon.ts";
import { wakeUpsFor } from "../../runner-client/wake-ups.ts";
import type { Failure } from "../../store/queue/submissions.ts";
import { trialById } from "../../store/queue/trials.ts";
import { insertWarmUp, type WarmUp, warmUpById } from "../../store/queue/warm-ups.ts";
import { fillSpares } from "../../workspaces/spares/spares.ts";
import { runnerKeeper } from "../submissions/wait.ts";

export interface Warmth {
  readonly ready: boolean;
  readonly spares: number;
  /** Whether a cache had to be built. */
  readonly built: boolean;
  readonly failure: Failure | null;
}

/**
 * Has the runner ready places and caches, then fills the spare workspaces, which take a copy of those caches.
 * `onStep` is told which step is running, if any is, whenever that may have changed.
 */
export async function warm(binding: Binding, onStep?: (step: string | null) => void): Promise<Warmth> {
  const { host, rig } = binding;
  await Promise.all([refreshGrants(host, rig), latestTip(binding, rig.branch)]);
  const { id } = insertWarmUp(host, rig.id);
  summonRunner(host);
  const { trialId, failure } = await waitForWarmUp(binding, id, onStep);
  return { ready: !failure, spares: await fillSpares(binding), built: !failure && trialId !== null, failure };
}

async function waitForWarmUp(
  { host, rig }: Binding,
  id: number,
  onStep?: (step: string | null) => void,
): Promise<WarmUp> {
  const keepRunner = runnerKeeper(host, "Run `slipway warm` again.");
  const wakeUps = wakeUpsFor(host, "all");
  try {
    for (;;) {
      await wakeUps.next();
      const warmUp = warmUpById(host, id);
      if (!warmUp) throw refusal("unknown_rig", `The rig ${rig.name} was removed.`, "Register it again.");
      if (warmUp.endedAt !== null) return warmUp;
      keepRunner();
      onStep?.((warmUp.trialId && trialById(host, warmUp.trialId)?.step) || null);
    }
  } finally {
    wakeUps.close();
  }
}
