import type { Command } from "../../command.ts";
import { endingSignal } from "../../ending.ts";

export const runner: Command = {
  name: "runner",
  summary: "Drive every queue of this home until it is idle",
  description: "Other commands start it when they need it.",
  examples: ["slipway runner"],
  hidden: true,
  async run({ host }) {
    const { runRunner } = await import("../../../runner/runner.ts");
    const { workspaceChores } = await import("../../../workspaces/chores.ts");
    const { cacheChores } = await import("../../../checks/caches/evict.ts");
    const { ReleaseJob } = await import("../../../projects/releases/job.ts");
    const { pruneBundles } = await import("../../../projects/releases/prune.ts");
    const { pruneEvidence } = await import("../../../projects/evidence-prune.ts");
    const { projectChores } = await import("../../../projects/clean-up.ts");
    const { ChangeJob } = await import("../../../changes/job.ts");
    const { pruneChanges } = await import("../../../changes/prune.ts");
    const { stayForServer } = await import("../../../runner/keep.ts");
    const { sweepCandidates } = await import("../../../checks/remote/candidates.ts");
    const signal = endingSignal();
    await runRunner(host, {
      pid: process.pid,
      chores: [sweepCandidates, projectChores, cacheChores, workspaceChores, pruneBundles, pruneEvidence, pruneChanges],
      jobs: [new ReleaseJob(host), new ChangeJob(host), stayForServer(host)],
      planBuiltIns: async (request) => (await import("../../../projects/checks/plan.ts")).planTrial(request),
      signal,
    });
    return undefined;
  },
};
