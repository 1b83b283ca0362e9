import { policyIdOf } from "../../checks/policy/policy-of.ts";
import { mergeBase } from "../../git/history/history.ts";
import type { Binding } from "../../rigs/binding.ts";
import { latestTip } from "../../rigs/canonical.ts";
import type { NewSubmission } from "../../store/queue/submissions.ts";
import { formCandidate, type Regenerate } from "../candidates/candidate.ts";
import { targetAt } from "../candidates/target.ts";

const UNQUEUED = {
  id: 0,
  submitter: null,
  mayChangePolicy: true,
  state: "queued",
  commit: null,
  landedOn: null,
  lineage: {},
  includes: [],
  generation: null,
  failure: null,
  trialId: null,
  briefChecks: null,
  flaky: [],
  warnings: [],
  fresh: false,
  priority: "normal",
  isReviewed: false,
  approval: null,
  reverts: null,
  revertedBy: null,
  waiting: null,
  lane: null,
  request: null,
  label: null,
  awaiting: null,
  awaitedChecks: null,
  createdAt: 0,
  endedAt: null,
} as const;

/** Whether landing a commit on the target as it is now would add, change or delete the policy. */
export async function changesPolicy(binding: Binding, fields: NewSubmission): Promise<boolean> {
  const { git } = binding;
  const [tip, own] = await Promise.all([latestTip(binding, fields.target), policyIdOf(binding, fields.head)]);
  const target = await targetAt(binding, fields.target, tip);
  if (own === target.policy.id) return false;
  // No rule runs here. The gate asks again about the tree that they make.
  const regenerate: Regenerate = async ({ merge }) => ({ kind: "made", tree: merge.tree, paths: [] });
  const candidate = await formCandidate(target, undefined, { ...UNQUEUED, ...fields }, { regenerate });
  if (candidate.kind === "candidate") return candidate.policy.id !== target.policy.id;
  // Before any run, only a deleted, broken or forbidden policy fails.
  if (candidate.move.failure?.check === "policy" && candidate.move.state === "failed") return true;
  // A conflict may be gone when its turn comes, so the work is judged by what it changed itself.
  const fork = await mergeBase(git, fields.head, tip);
  return fork !== undefined && own !== (await policyIdOf(binding, fork));
}
