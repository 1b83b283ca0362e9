import { ChangeJob } from "../../../changes/job.ts";
import { pruneChanges } from "../../../changes/prune.ts";
import { cacheChores } from "../../../checks/caches/evict.ts";
import { sweepCandidates } from "../../../checks/remote/candidates.ts";
import { projectChores } from "../../../projects/clean-up.ts";
import { pruneEvidence } from "../../../projects/evidence-prune.ts";
import { ReleaseJob } from "../../../projects/releases/job.ts";
import { pruneBundles } from "../../../projects/releases/prune.ts";
import { stayForServer } from "../../../runner/keep.ts";
import { runRunner } from "../../../runner/runner.ts";
import { workspaceChores } from "../../../workspaces/chores.ts";
import type { Run } from "../../command.ts";
import { endingSignal } from "../../ending.ts";

export const run: Run = async ({ host }) => {
  const signal = endingSignal();
  await runRunner(host, {
    pid: process.pid,
    chores: [sweepCandidates, projectChores, cacheChores, workspaceChores, pruneBundles, pruneEvidence, pruneChanges],
    jobs: [new ReleaseJob(host), new ChangeJob(host), stayForServer(host)],
    planBuiltIns: async (request) => (await import("../../../projects/checks/plan.ts")).planTrial(request),
    signal,
  });
  return undefined;
};
