import { setTimeout as sleep } from "node:timers/promises";
import { refusal } from "../../host/errors.ts";
import type { Binding } from "../../rigs/binding.ts";
import { latestTip } from "../../rigs/canonical.ts";
import { refreshGrants } from "../../rigs/environment.ts";
import { summonRunner } from "../../runner-client/summon.ts";
import type { Failure } from "../../store/queue/submissions.ts";
import { trialById } from "../../store/queue/trials.ts";
import { insertWarmUp, warmUpById } from "../../store/queue/warm-ups.ts";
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
 * `onStep` is told again and again which step is running, if any is.
 */
export async function warm(binding: Binding, onStep?: (step: string | null) => void): Promise<Warmth> {
  const { host, rig } = binding;
  await Promise.all([refreshGrants(host, rig), latestTip(binding, rig.branch)]);
  const { id } = insertWarmUp(host, rig.id);
  summonRunner(host);
  const keepRunner = runnerKeeper(host, "Run `slipway warm` again.");
  for (let pause = 10; ; pause = Math.min(pause + 10, 200)) {
    await sleep(pause);
    const warmUp = warmUpById(host, id);
    if (!warmUp) throw refusal("unknown_rig", `The rig ${rig.name} was removed.`, "Register it again.");
    const { trialId, failure, endedAt } = warmUp;
    if (endedAt !== null)
      return { ready: !failure, spares: await fillSpares(binding), built: !failure && trialId !== null, failure };
    keepRunner();
    onStep?.((trialId && trialById(host, trialId)?.step) || null);
  }
}
