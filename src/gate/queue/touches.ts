// What each submission is likely to touch, for lanes.ts.
import { POLICY_FILE } from "../../checks/policy/types.ts";
import { changedPaths, mergeBase } from "../../git/history/history.ts";
import { mapLimited } from "../../host/concurrency.ts";
import { ignore } from "../../host/debug.ts";
import type { Submission } from "../../store/queue/submissions.ts";
import { namesOf } from "../../workspaces/own-work/work.ts";
import type { Target } from "../candidates/target.ts";
import { isWide } from "./lanes.ts";
import type { Touch } from "./state.ts";

const AT_ONCE = 4;

/** Leaves out those for which there is no prediction, and those that change the policy. */
export async function touchesOf(target: Target, submissions: readonly Submission[]): Promise<Map<number, Touch>> {
  const { binding, branch, tip, tree, policy } = target;
  const touches = new Map<number, Touch>();
  if (policy.kind !== "valid") return touches;
  const { predict } = await import("../../checks/graph/prediction.ts");
  const prediction = await predict(binding, branch, policy.policy, tree).catch(ignore("one lane is always right"));
  if (!prediction) return touches;
  await mapLimited(submissions, AT_ONCE, async (submission) => {
    const { id, head, workspaceId, lineage } = submission;
    const paths = await mergeBase(binding.git, tip, head)
      .then((fork) => (fork ? changedPaths(binding.git, fork, head) : undefined))
      .catch(ignore("forming its candidate meets the same fault"));
    if (!paths || paths.includes(POLICY_FILE)) return;
    const checks = prediction.touchedBy(paths);
    touches.set(id, {
      checks,
      isWide: isWide(checks.length, prediction.checks.length),
      ties: [
        ...paths.map((path) => `path ${path}`),
        ...namesOf(submission).map((name) => `item ${name}`),
        ...(workspaceId === null ? [] : [`workspace ${workspaceId}`]),
      ],
      follows: (lineage.parents ?? []).map((parent) => `workspace ${parent.workspaceId}`),
    });
  });
  return touches;
}
