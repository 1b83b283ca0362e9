import { ChangeJob } from "../../../changes/job.ts";
import { pruneChanges } from "../../../changes/prune.ts";
import { cacheChores } from "../../../checks/caches/evict.ts";
import { sweepCandidates } from "../../../checks/remote/candidates.ts";
import { AuditJob } from "../../../gate/target-audit/job.ts";
import { planBuiltIns } from "../../../projects/checks/plan-built-ins.ts";
import { projectChores } from "../../../projects/clean-up.ts";
import { pruneEvidence } from "../../../projects/evidence-prune.ts";
import { PreviewJob } from "../../../projects/previews/job.ts";
import { ReleaseJob } from "../../../projects/releases/job.ts";
import { pruneBundles } from "../../../projects/releases/prune.ts";
import { HookJob } from "../../../runner/hook-job.ts";
import { stayForServer } from "../../../runner/keep.ts";
import { runRunner } from "../../../runner/runner.ts";
import { workspaceChores } from "../../../workspaces/chores.ts";
import type { Run } from "../../command.ts";
import { endingSignal } from "../../ending.ts";

export const run: Run = async ({ host }) => {
  const signal = endingSignal();
  const releases = new ReleaseJob(host);
  await runRunner(host, {
    pid: process.pid,
    chores: [sweepCandidates, projectChores, cacheChores, workspaceChores, pruneBundles, pruneEvidence, pruneChanges],
    jobs: [
      releases,
      new PreviewJob(host),
      new ChangeJob(host),
      new AuditJob(host, planBuiltIns, releases),
      new HookJob(host),
      stayForServer(host),
    ],
    planBuiltIns,
    signal,
  });
  return undefined;
};
