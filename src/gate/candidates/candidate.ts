import { policyOf } from "../../checks/policy/policy-of.ts";
import type { Policy, PolicyState } from "../../checks/policy/types.ts";
import type { Regenerated, Regeneration } from "../../checks/regenerate/regenerate.ts";
import { rebuiltOn } from "../../checks/regenerate/rules.ts";
import { firstParentsChanging, type Graph, reachable, readGraph } from "../../git/history/graph.ts";
import { resolveCommit } from "../../git/history/history.ts";
import { writeCommit, writeNextCommit } from "../../git/objects/commits.ts";
import { stalePaths } from "../../git/objects/merge.ts";
import { ignore } from "../../host/debug.ts";
import { errorCode, fault } from "../../host/errors.ts";
import { clip, oneLine } from "../../host/values/text.ts";
import type { Failure, Move, Submission, Waiting } from "../../store/queue/submissions.ts";
import { parentHeld, takenOffTarget } from "../../workspaces/own-work/objections.ts";
import { isEmpty, mergeOwnWork, type OwnWork, ownWork, survey } from "../../workspaces/own-work/own-work.ts";
import { type Replayed, replay, writePicks } from "../../workspaces/own-work/replay.ts";
import { type Ground, type Work, workOf } from "../../workspaces/own-work/work.ts";
import * as cards from "../submissions/failure.ts";
import { UNCOMMITTED } from "../submissions/source.ts";
import { forConflict, forParent } from "../submissions/waiting.ts";
import { guardedPaths } from "./guarded.ts";
import type { Target } from "./target.ts";

/** The target's tip merged with the submissions of `parent`, then with `submission`. */
export interface Candidate {
  readonly kind: "candidate";
  readonly parent: Candidate | undefined;
  readonly submission: Submission;
  readonly own: OwnWork;
  /** Its commits made anew, when the head descends from commits that must stay out of the target's history. */
  readonly picks: readonly Replayed[] | undefined;
  /** Checked out for the run. The commits that land have the same trees, and messages that say what passed. */
  readonly commit: string;
  readonly tree: string;
  /** The files of this submission's merge that rules rebuilt, and those that were merged by key. */
  readonly regenerated: readonly string[];
  readonly byKey: readonly string[];
  /** The paths that it changes and that need approval, if any. */
  readonly guarded: readonly string[] | undefined;
  readonly policy: PolicyState;
  /** The target's policy, unless it has none or the submission adopts its own. */
  readonly oldPolicy: Policy | undefined;
  /** The candidate's policy, where it is not the target's. */
  readonly newPolicy: Policy | undefined;
}

/** Why a submission gives no candidate, as the state to put it in. */
export interface Obstacle {
  readonly kind: "obstacle";
  readonly move: Move;
  /** What it waits for, should that state not be final. */
  readonly waiting?: Waiting;
}

/** Whose merge is to be rebuilt. */
export interface Regenerating {
  readonly target: Target;
  readonly submission: Submission;
  readonly own: OwnWork;
  /** The submissions of the candidate that it is merged into. */
  readonly ahead: readonly number[];
}

export type Regenerate = (request: Regeneration, about: Regenerating) => Promise<Regenerated | Obstacle>;

export interface Forming {
  /** Absent where a forge makes the merge that lands, which it does by git's lines alone. */
  readonly regenerate: Regenerate | undefined;
  readonly histories?: Graph;
}

type Merged = { readonly kind: "merged" } & Pick<Candidate, "own" | "tree" | "regenerated" | "byKey">;

const obstacle = (state: Move["state"], failure: Failure): Obstacle => ({
  kind: "obstacle",
  move: { state, failure: cards.fitFailure(failure) },
});

export function membersOfCandidate(candidate: Candidate): Candidate[] {
  const members: Candidate[] = [];
  for (let member: Candidate | undefined = candidate; member; member = member.parent) members.push(member);
  return members.reverse();
}

/** Invariant 2: which policies judge a tree. */
function judges(
  { branch, policy: old }: Target,
  submission: Submission,
  own: PolicyState,
  parent: Candidate | undefined,
): Pick<Candidate, "oldPolicy" | "newPolicy"> | Obstacle {
  const isChanged = own.id !== old.id;
  if (own.kind === "none") {
    return isChanged ? obstacle("failed", cards.policyDeleted()) : obstacle("error", cards.noPolicy(branch));
  }
  if (isChanged && own.kind === "invalid") return obstacle("failed", cards.policyInvalid(own.error));
  // The target may have moved since the role was checked, and with it what the merge does to the policy.
  if (!submission.mayChangePolicy && own.id !== (parent?.policy ?? old).id)
    return obstacle("failed", cards.policyForbidden());
  const newPolicy = isChanged && own.kind === "valid" ? own.policy : undefined;
  if (old.kind === "none" || (newPolicy && submission.adoptPolicy)) return { oldPolicy: undefined, newPolicy };
  if (old.kind === "invalid") return obstacle("held", cards.targetPolicyInvalid(branch, old.error));
  return { oldPolicy: old.policy, newPolicy };
}

const groundOf = ({ tip }: Target, parent: Candidate | undefined): Ground => ({
  commit: parent?.commit ?? tip,
  ahead: (parent ? membersOfCandidate(parent) : []).map(({ submission, own }) => ({
    id: submission.id,
    heads: [own.head, ...own.includes.map(({ head }) => head)],
  })),
});

/** What keeps work from landing before any merge is tried. A `check` lands nothing, so nothing keeps it. */
function hindrance({ tip }: Target, work: Work, own: OwnWork): Obstacle | undefined {
  const { objection, waitsFor } = own;
  if (objection) return obstacle("failed", cards.fromError(objection));
  if (waitsFor?.submission.state === "held")
    return obstacle("held", cards.fromError(parentHeld(work, waitsFor.parent, waitsFor.submission)));
  if (waitsFor) return { kind: "obstacle", move: { state: "queued" }, waiting: forParent(waitsFor.submission) };
  if (!isEmpty(own)) return undefined;
  if (own.purged.includes(own.head)) return obstacle("failed", cards.fromError(takenOffTarget(work)));
  return { kind: "obstacle", move: { state: "landed", commit: tip, landedOn: tip } };
}

/** The submissions of a candidate that change any of some paths. */
async function changersOf(
  { binding, tip }: Target,
  candidate: Candidate,
  paths: readonly string[],
): Promise<Submission[]> {
  const commits = await firstParentsChanging(binding.git, candidate.commit, tip, paths.slice(0, 100));
  return membersOfCandidate(candidate).flatMap(({ commit, submission }) =>
    commits.includes(commit) ? [submission] : [],
  );
}

/** The commits that the tip lacks, of several submissions at once. Without a head that is gone, git reads none. */
export const readHistories = (
  { binding, tip }: Target,
  submissions: readonly Submission[],
): Promise<Graph | undefined> =>
  readGraph(
    binding.git,
    submissions.map(({ head }) => head),
    tip,
  ).catch(ignore("each is then read on its own"));

/** A head's part of `histories`, when that is one line of commits, and none of them can be in the candidate ahead. */
function lineIn(histories: Graph, head: string, parent: Candidate | undefined): Graph | undefined {
  const line = [...reachable(histories, [head])].flatMap((id) => histories.get(id) ?? []);
  const graph = new Map(line.map((commit) => [commit.id, commit]));
  if (line.length === 0 || line.some(({ parents }) => parents.length !== 1)) return undefined;
  for (let ahead = parent; ahead; ahead = ahead.parent)
    if (ahead.picks || !ahead.own.isPlain || ahead.own.commits.some(({ id }) => graph.has(id))) return undefined;
  return graph;
}

async function mergeAndRebuild(
  target: Target,
  parent: Candidate | undefined,
  submission: Submission,
  own: OwnWork,
  regenerate: Regenerate | undefined,
): Promise<Merged | Obstacle> {
  const { binding, branch, tip } = target;
  const onto = parent?.commit ?? tip;
  const conflict = async (paths: readonly string[], cause?: string): Promise<Obstacle> => ({
    ...obstacle("conflict", cards.conflicted(submission, paths, cause)),
    waiting: parent && forConflict(await changersOf(target, parent, paths), paths),
  });
  const merge = await mergeOwnWork(binding, own, onto, regenerate && rebuiltOn(binding, tip));
  if (merge.kind === "conflict") return conflict(merge.paths);
  const { tree, byKey = [], stale = [] } = merge;
  if (!regenerate && byKey.length > 0) return conflict(byKey);
  if (!regenerate || stale.length === 0) return { kind: "merged", own, tree, regenerated: [], byKey };
  const ahead = (parent ? membersOfCandidate(parent) : []).map((member) => member.submission.id);
  const result = await regenerate({ binding, target: branch, tip, onto, merge }, { target, submission, own, ahead });
  if (result.kind === "failed") return conflict(stalePaths(merge), result.summary);
  return result.kind === "made" ? { kind: "merged", own, tree: result.tree, regenerated: result.paths, byKey } : result;
}

async function merge(
  target: Target,
  parent: Candidate | undefined,
  submission: Submission,
  { regenerate, histories }: Forming,
): Promise<Merged | Obstacle> {
  const { binding } = target;
  const [work, ground] = [workOf(submission), groundOf(target, parent)];
  const lands = submission.kind === "land";
  try {
    const graph = histories && lineIn(histories, submission.head, parent);
    const surveyed = await survey(binding, work, ground, graph);
    const own = await ownWork(binding, work, ground, lands ? { surveyed } : { surveyed, parents: "included" });
    const hindered = lands && hindrance(target, work, own);
    return hindered || (await mergeAndRebuild(target, parent, submission, own, regenerate));
  } catch (error) {
    if (errorCode(error) === "unrelated_history") return obstacle("conflict", cards.unrelated(submission));
    if (await resolveCommit(binding.git, submission.head)) throw error;
    const message = `The submitted commit ${submission.head} is no longer in the rig.`;
    return obstacle("error", cards.fromError(fault("head_missing", message, "Submit the work again.")));
  }
}

export async function formCandidate(
  target: Target,
  parent: Candidate | undefined,
  submission: Submission,
  forming: Forming,
): Promise<Candidate | Obstacle> {
  const { binding } = target;
  const onto = parent?.commit ?? target.tip;
  const merged = await merge(target, parent, submission, forming);
  if (merged.kind === "obstacle") return merged;
  const { own, tree, regenerated, byKey } = merged;
  // A check may read the commits, so it sees those that would land, under a merge that linters of messages pass over.
  const [first, ...others] = own.commits;
  const snapshot = submission.kind === "check" && first?.subject === UNCOMMITTED ? first : undefined;
  const title = `Land ${clip(oneLine(submission.item), 120)}`;
  const picks = own.hasForeign
    ? await replay(binding, snapshot ? { ...own, commits: others } : own, { onto, tree, title, regenerated })
    : undefined;
  const heads = picks ? [await writePicks(binding.git, picks, onto)] : (snapshot?.parents ?? [own.head]);
  const message = `Merge branch '${clip(oneLine(submission.item), 120)}' into ${oneLine(target.branch)}`;
  const fields = { tree, parents: [onto, ...heads], message };
  const [policy, guarded, commit] = await Promise.all([
    policyOf(binding, tree),
    guardedPaths(target, submission, onto, tree),
    parent ? writeNextCommit(binding.git, fields, binding.host.paths.scratch) : writeCommit(binding.git, fields),
  ]);
  const policies = judges(target, submission, policy, parent);
  if ("kind" in policies) return policies;
  const made = { own, picks, commit, tree, regenerated, byKey, guarded };
  return { kind: "candidate", parent, submission, ...made, policy, ...policies };
}
