import type { Policy } from "../../checks/policy/types.ts";
import type { PlanBuiltIns } from "../../checks/trial-types.ts";
import { mergeBase, treeOf } from "../../git/history/history.ts";
import { commitsIn, type LoggedCommit } from "../../git/history/log.ts";
import { writeCommit } from "../../git/objects/commits.ts";
import { mergeCommits } from "../../git/objects/merge.ts";
import { inQuotes, shortSha } from "../../host/values/text.ts";
import { type Submission, submissionByCommit } from "../../store/queue/submissions.ts";
import type { OwnWork } from "../../workspaces/own-work/own-work.ts";
import { judge } from "../candidates/judge.ts";
import type { Target } from "../candidates/target.ts";
import type { Slots } from "./slots.ts";

/** The failure card waits for the search, so it is short. It is exact for up to 32 landed commits. */
const SEARCH_RUNS = 5;

export interface Suspect {
  readonly target: Target;
  readonly submission: Submission;
  readonly own: OwnWork;
  readonly policy: Policy;
  readonly check: string;
}

/** For a submission that fails on the tip: the landed work that it clashes with, or none if it fails alone too. */
export async function findClash(
  suspect: Suspect,
  slots: Slots,
  signal: AbortSignal,
  planBuiltIns: PlanBuiltIns,
): Promise<string[]> {
  const { target, submission, own, policy, check } = suspect;
  // Without what has landed since, such work would be on a base that the target never had.
  if (!own.isPlain) return [];
  const { git, host, rig } = target.binding;
  const { head } = submission;
  const [start, landed] = await Promise.all([
    mergeBase(git, target.tip, head),
    commitsIn(git, { tip: target.tip, not: [head], walk: "--first-parent", limit: 10_000 }),
  ]);
  if (!start || landed.length === 0) return [];

  const verdict = async (commit: string, tree: string, base: string): Promise<string | undefined> => {
    const what = { target, commit, tree, base, policies: [policy], only: [check], planBuiltIns };
    const run = await slots.runYielding(rig.id, signal, (stop) =>
      judge({ ...what, signal: stop, submissionId: submission.id, purpose: "clash", size: 1 }),
    );
    return run?.outcome.kind;
  };
  const verdictOn = async ({ id }: LoggedCommit): Promise<string | undefined> => {
    const merged = await mergeCommits(git, { ours: id, theirs: head, scratch: host.paths.scratch });
    if (merged.kind !== "clean") return undefined;
    const commit = await writeCommit(git, {
      tree: merged.tree,
      parents: [id, head],
      message: `Merge the work into ${target.branch}`,
    });
    return verdict(commit, merged.tree, id);
  };

  if ((await verdict(head, await treeOf(git, head), start)) !== "passed") return [];
  let suspects = landed;
  for (let runs = 0; suspects.length > 1 && runs < SEARCH_RUNS; runs++) {
    const half = Math.floor(suspects.length / 2);
    const kind = await verdictOn(suspects[half - 1] as LoggedCommit);
    if (kind !== "passed" && kind !== "failed") break;
    suspects = kind === "passed" ? suspects.slice(half) : suspects.slice(0, half);
  }
  return suspects.map(({ id, subject }) => {
    const other = submissionByCommit(host, rig.id, id);
    return other
      ? `${inQuotes(other.item)} (submission ${other.id}, ${shortSha(id)})`
      : `${shortSha(id)} ${inQuotes(subject)}`;
  });
}
